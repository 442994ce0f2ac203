#pragma once

#include "app/gui/common/job.hpp"

namespace pinscope::gui {

/// Answers only the last question that it was asked. Asking never waits: the work in hand is told to stop,
/// and what it comes to is dropped.
class LatestJob {
public:
    /// Runs on another thread, and returns what is left to do on the window's.
    using Work = std::function<std::function<void()>(const std::stop_token&)>;

    explicit LatestJob(std::function<void(const QString&)> fail) : fail_(std::move(fail)) {}

    void start(Work work) {
        cancel();
        next_ = std::move(work);
        if (!job_.is_running()) start_next();
    }

    void cancel() {
        next_ = nullptr;
        is_wanted_ = false;
        job_.cancel();
    }

    [[nodiscard]] bool is_running() const { return job_.is_running(); }

private:
    void start_next() {
        is_wanted_ = true;
        const auto rest = std::make_shared<std::function<void()>>();
        job_.start(
            [rest, work = std::exchange(next_, nullptr)](const std::stop_token& stop) { *rest = work(stop); },
            [this, rest](const QString& problem) {
                if (is_wanted_) problem.isEmpty() ? (*rest)() : fail_(problem);
                if (next_ && !job_.is_running()) start_next();
            });
    }

    std::function<void(const QString&)> fail_;
    Work next_;
    bool is_wanted_ = false;
    Job job_;
};

}  // namespace pinscope::gui
