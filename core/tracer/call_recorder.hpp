#pragma once

#include <functional>

#include "core/tracer/calling_thread.hpp"
#include "core/tracer/graph_spacer.hpp"
#include "core/tracer/guard/read_guard.hpp"
#include "core/tracer/stored_pointers.hpp"

namespace pinscope::capture {

struct CaptureOptions {
    EventLog* frames =
        nullptr;  ///< Where frames and notes go; with none, it is no whole program, and has no stacks.
    bool deep = false;
    bool light = false;
    bool reads_arguments = true;
    bool joins_late = false;  ///< The program may have used CUDA before.
    /// Hears of cuProfilerStart, with true, and of cuProfilerStop, on the thread that calls them.
    std::function<void(bool)> on_profiler_call{};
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

    /// Only a call that begins and ends within one stretch is logged.
    void begin_stretch();
    void end_stretch();

    /// Only of a whole program, and of a recorder that is never destroyed.
    void guard_reads();
    /// Null unless reads are guarded.
    [[nodiscard]] ReadGuard* guard() const { return guard_.load(std::memory_order_acquire); }

    void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
    void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
    /// Round a copy that is offered to boost, on the calling thread.
    void enter_boost(const boost::CopyCall& call);
    void leave_boost(boost::Outcome outcome);
    BoostedCopies& boosted_copies() { return boosted_; }
    /// So that the calling thread is sampled before its first call.
    void meet_thread() { calling_thread(); }

    [[nodiscard]] const BlockRegistry& blocks() const { return memory_.blocks(); }
    [[nodiscard]] bool has_untimed_copy() const { return has_untimed_copy_; }
    [[nodiscard]] const GraphSpacer& spacer() const { return spacer_; }
    TracedThreads& threads() { return threads_; }
    Notes& notes() { return notes_; }
    /// Only of a whole program.
    StackTable& stack_table() { return stacks_->table(); }

private:
    struct Api {
        std::atomic<std::uint32_t> name = 0;
        std::atomic<bool> was_noted = false;
        bool is_plain_launch = false;
        bool is_followed = false;  ///< Whether follow() has anything to do.
        ApiInfo info;
    };

    CallingThread& calling_thread() {
        auto* known = static_cast<CallingThread*>(pthread_getspecific(thread_key_));
        return known != nullptr ? *known : add_thread();
    }
    [[gnu::cold]] CallingThread& add_thread();
    Nanos now_for(CallingThread& thread) const {
        return thread.clock.now([] { return QuickClock::processor_ticks(); }, [&] { return cupti_->now(); });
    }
    [[nodiscard]] bool is_in_stretch(const CallingThread& thread) const {
        return thread.stretch != 0 && thread.stretch == stretch_.load(std::memory_order_relaxed);
    }
    void on_programs_call(CUpti_CallbackId id, const CUpti_CallbackData& call, CallingThread& thread);
    void on_boosts_call(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread);
    void enter(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread);
    void space_graph_from_copy(const ApiInfo& api, CUcontext context, CallingThread& thread);
    void leave_launch(Api& api, const CUpti_CallbackData& call, CallingThread& thread, trace::Span span);
    void leave(Api& api, const CUpti_CallbackData& call, CallingThread& thread, trace::Span span);
    /// For the guard and the fingerprints, which log their own time as pauses. False if there are neither.
    bool watch_host_data(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread);
    void leave_outside(Api& api, CallingThread& thread, trace::Span span);
    void log(Api& api, const CUpti_CallbackData& call, CallingThread& thread, trace::Span span);
    void log_untimed_copies(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread,
                            Nanos now);
    void follow(Api& followed, const CUpti_CallbackData& call, CallingThread& thread);
    void find_pointers(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread);
    events::Call call_event(Api& api, const CallingThread& thread, trace::Span span);
    /// Begins with the call, and leaves the rest of its events to the caller.
    EventLog::Writer log_call(const events::Call& call, const CallStacks::Request& stack,
                              CallingThread& thread);
    void log_requests(EventLog::Writer& writer, CallingThread& thread) const;
    /// Adds the time since `from` to the tracer's own. One usual call is timed for several.
    void count_own_time(CallingThread& thread, Nanos from, bool is_usual) const;

    const Cupti* cupti_;
    EventLog* log_;
    CaptureOptions options_;
    bool reads_arguments_;
    bool follows_order_;
    std::atomic<std::uint32_t> stretch_ = 0;
    std::uint32_t stretches_ = 0;
    std::atomic<bool> has_untimed_copy_ = false;
    pthread_key_t thread_key_{};
    std::vector<Api> apis_;
    std::map<std::string_view, CUpti_CallbackId> copy_callbacks_;  ///< By symbol.
    BoostedCopies boosted_;
    TracedThreads threads_;
    Notes notes_;
    GraphTracker graphs_;
    GraphSpacer spacer_;
    StreamTable streams_;
    StoredPointers stored_;
    std::optional<CallStacks> stacks_;
    std::optional<Fingerprinter> fingerprints_;
    LockedMemory memory_;
    std::atomic<ReadGuard*> guard_ = nullptr;  ///< Never destroyed: a fault may come at any time.
};

}  // namespace pinscope::capture
