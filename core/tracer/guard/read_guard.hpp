#pragma once

#include "core/tracer/calling_thread.hpp"
#include "core/tracer/guard/pending_downloads.hpp"
#include "core/tracer/guard/touch_catcher.hpp"

namespace pinscope::capture {

/// For --guard-reads: closes the target of each asynchronous download until a call tells the program that the
/// download is over. Its time is logged as the tracer's. Any thread may use it, but not while holding a
/// Writer, and it must live as long as the process.
class ReadGuard {
public:
    struct Parts {
        const Cupti* cupti;
        EventLog* log;
        Notes* notes;
        const BlockRegistry* blocks;
        StreamTable* streams;
        StackTable* stacks;
        const TracedThreads* threads;
        pthread_key_t calling_threads;
    };
    struct Call {
        const ApiInfo& api;
        const CUpti_CallbackData& data;
        CallingThread& thread;
    };

    explicit ReadGuard(const Parts& parts);

    /// Waits are seen only within a stretch, so its end lifts every guard.
    void set_on(bool is_on);
    void before(const Call& call);
    /// These two only if the call worked.
    void after(const Call& call);
    void after_launch(const Call& call, CUstream stream);
    /// Closes what the driver or the tracer opened during a call.
    static void end_call(const CallingThread& thread) {
        GuardedPages::all().close(GuardedPages::owner_at(&thread));
    }
    void before_context_ends();
    /// Logs the touches, the time and the notes that have come about.
    void flush();

private:
    using Stream = PendingDownloads::Stream;

    /// Does the work with the mutex held, and logs a pause if that came to changing pages.
    void timed(const Call& call, auto work);

    // With the mutex held.
    void follow_order(const Call& call);
    void follow_wait(const Call& call);
    void follow_copy(const Call& call, const AskedCopy& copy);
    void guard(const Call& call, const AskedCopy& copy, const LockedBlock& block);
    void lift(const PendingDownloads::Numbers& numbers);

    [[nodiscard]] Stream stream_of(const Call& call, CUstream handle) const;
    void note_gap(std::string_view what) const;

    Parts parts_;
    TouchReporter reporter_;
    TouchCatcher catcher_;
    std::mutex mutex_;
    bool is_on_ = false;
    PendingDownloads pending_;
    std::atomic<bool> may_have_pending_ = false;
    std::uint64_t guards_made_ = 0;
    bool has_changed_pages_ = false;
    std::atomic<Nanos::rep> time_ = 0;
};

}  // namespace pinscope::capture
