#pragma once

#include "core/tracer/call_recorder.hpp"
#include "core/tracer/stretch_calls.hpp"

namespace pinscope::capture {

/// Traces this process: driver calls through CUPTI's callbacks, device work through its activity records.
/// While stopped it only keeps track of locked memory. CUPTI allows one in a process. Throws GpuError.
class Capture {
public:
    Capture(Cupti cupti, EventLog& log, const CaptureOptions& options = {});
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture();

    /// One thread at a time, which may be in a callback.
    void start();
    void stop();

    /// Stops for good, so that the program pays nothing more. The object must live on: callbacks may be under
    /// way.
    void retire();
    /// In the place of that, where CUPTI must be left alone.
    void abandon() {
        is_retired_ = true;
        disown();
    }

    /// Logs the records of work that has ended.
    void flush();
    /// Logs the records of work that ends within that time. False if some has not.
    bool flush_within(Nanos patience);
    /// Logs all records; those of work that has not ended count as lost.
    void flush_for_good() const;
    /// Drops what was logged so far, and states again what later events will refer to.
    void begin_afresh();

    /// False once another profiler has shut CUPTI down, or taken its callbacks.
    [[nodiscard]] bool is_subscribed() const;
    [[nodiscard]] bool has_seen_work() const { return has_seen_work_ || calls_.has_untimed_copy(); }

    /// In a child of fork(), where another thread may have held any lock.
    static void disown() { active = nullptr; }

    [[nodiscard]] const Cupti& cupti() const { return cupti_; }
    CallRecorder& calls() { return calls_; }

private:
    /// Runs on a thread of the program, which must notice nothing.
    static void with_active(const auto& work);
    static void hook_boost();
    static void on_callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
    static void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
    static void read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                            std::size_t used);

    void enable_callbacks(bool tracing);
    void disable_activities() const;
    [[nodiscard]] bool is_unwanted(const CUpti_Activity& record) const;

    static inline std::atomic<Capture*> active = nullptr;

    Cupti cupti_;
    EventLog* log_;
    CallRecorder calls_;
    CUpti_SubscriberHandle subscriber_ = nullptr;
    std::span<const CUpti_ActivityKind> activities_;
    bool keeps_kernel_records_;
    bool is_retired_ = false;
    StretchCalls wanted_;  ///< Only if kernel records are kept on.
    std::atomic<bool> has_seen_work_ = false;
};

}  // namespace pinscope::capture
