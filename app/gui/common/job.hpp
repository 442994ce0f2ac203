#pragma once

#include <QCoreApplication>
#include <QObject>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace pinscope::gui {

/// Runs one piece of work at a time on a thread of its own. Destroying it cancels the work and waits.
class Job : public QObject {
public:
    using Work = std::function<void(const std::stop_token&)>;

    /// Called on the window's thread, with the message of the exception that ended the work, if one did.
    using Done = std::function<void(const QString& problem)>;

    void start(Work work, Done done) {
        is_running_ = true;
        thread_ =
            std::jthread([this, work = std::move(work), done = std::move(done)](const std::stop_token& stop) {
                QString problem;
                try {
                    work(stop);
                } catch (const std::exception& error) {
                    problem = QString::fromUtf8(error.what());
                }
                post([this, done, problem] {
                    is_running_ = false;
                    done(problem);
                });
            });
    }

    /// From the work: runs `update` on the window's thread, unless the job is gone by then.
    void post(std::function<void()> update) {
        // Qt's queue would do, but the thread sanitizer cannot see its lock.
        const std::scoped_lock lock(mutex_);
        updates_.push_back(std::move(update));
        QCoreApplication::postEvent(this, new QEvent(QEvent::User));
    }

    void cancel() { thread_.request_stop(); }
    [[nodiscard]] bool is_running() const { return is_running_; }

protected:
    void customEvent(QEvent* /*event*/) override {
        std::unique_lock lock(mutex_);
        const std::function<void()> update = std::move(updates_.front());
        updates_.pop_front();
        lock.unlock();
        update();
    }

private:
    std::mutex mutex_;
    std::deque<std::function<void()>> updates_;
    bool is_running_ = false;
    std::jthread thread_;
};

}  // namespace pinscope::gui
