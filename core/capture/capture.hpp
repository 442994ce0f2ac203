#pragma once

#include <deque>

#include "core/capture/api_table.hpp"
#include "core/capture/cupti.hpp"
#include "core/capture/event_log.hpp"

namespace pinscope::capture {

/// Traces this process: driver calls through CUPTI's callbacks, device work through its activity records.
/// While stopped it only keeps track of locked memory. CUPTI allows one in a process. Throws GpuError.
class Capture {
public:
    explicit Capture(Cupti cupti);
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture();

    void start();
    void stop();

    /// The events since the last call, with the records of all work that has ended.
    std::string collect();

    /// Drops what was captured so far, and states again what later events will refer to.
    void begin_afresh();

    [[nodiscard]] const Cupti& cupti() const { return cupti_; }
    EventLog& log() { return log_; }

private:
    struct Api {
        ApiInfo info;
        std::atomic<std::uint32_t> name = 0;
    };
    struct ThreadState;

    static void on_callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
    static void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
    static void read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                            std::size_t used);

    void enable_callbacks(bool tracing);
    ThreadState& thread_state() const;
    void enter(const Api& api, const CUpti_CallbackData& call);
    void leave(Api& api, const CUpti_CallbackData& call);
    void log_effects(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread);

    static inline std::atomic<Capture*> active = nullptr;

    Cupti cupti_;
    CUpti_SubscriberHandle subscriber_ = nullptr;
    std::deque<Api> apis_;
    pthread_key_t thread_key_{};
    EventLog log_;
    BlockRegistry blocks_;
    std::atomic<bool> tracing_ = false;
};

}  // namespace pinscope::capture
