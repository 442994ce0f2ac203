#pragma once

#include <deque>

#include "core/tracer/api_table.hpp"
#include "core/tracer/fingerprinter.hpp"
#include "core/tracer/stack_table.hpp"
#include "core/tracer/stored_pointers.hpp"

namespace pinscope::capture {

struct CaptureOptions {
    EventLog* frames = nullptr;  ///< Where frames and notes go; with none, no stacks are taken.
    bool deep = false;
    bool reads_arguments = true;
};

/// Turns CUPTI's callbacks into events. What can wait is done as a call returns, while the GPU is at work.
class CallRecorder {
public:
    CallRecorder(const Cupti& cupti, EventLog& log, const CaptureOptions& options);
    CallRecorder(const CallRecorder&) = delete;
    CallRecorder& operator=(const CallRecorder&) = delete;
    ~CallRecorder();

    [[nodiscard]] CUpti_CallbackId callback_count() const {
        return static_cast<CUpti_CallbackId>(apis_.size());
    }
    [[nodiscard]] bool wants(CUpti_CallbackId id, bool while_tracing) const;
    /// Whether nothing is missed if CUPTI refuses this callback.
    [[nodiscard]] bool can_do_without(CUpti_CallbackId id) const;

    void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
    void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);

    [[nodiscard]] const BlockRegistry& blocks() const { return memory_.blocks(); }

private:
    struct Api {
        ApiInfo info;
        std::atomic<std::uint32_t> name = 0;
        std::atomic<bool> was_noted = false;
    };
    struct ThreadState;

    [[nodiscard]] ThreadState& thread_state() const;
    void enter(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread);
    void leave(Api& api, const CUpti_CallbackData& call, ThreadState& thread);
    void follow(Api& followed, const CUpti_CallbackData& call, ThreadState& thread);
    void find_pointers(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread);
    void fingerprint_before(const ApiInfo& api, const CUpti_CallbackData& call, const ThreadState& thread);
    void fingerprint_after(const ApiInfo& api, const CUpti_CallbackData& call, const ThreadState& thread);
    void log_requests(EventLog::Writer& writer, const ThreadState& thread, std::uint32_t page_faults) const;

    const Cupti* cupti_;
    EventLog* log_;
    bool reads_arguments_;
    std::deque<Api> apis_;
    pthread_key_t thread_key_{};
    Notes notes_;
    LockedMemory memory_;
    GraphTracker graphs_;
    StoredPointers stored_;
    std::optional<StackTable> stacks_;
    std::optional<Fingerprinter> fingerprints_;
};

}  // namespace pinscope::capture
