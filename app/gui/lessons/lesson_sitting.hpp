#pragma once

#include "app/gui/common/job.hpp"
#include "core/lesson/results.hpp"
#include "core/remote/target.hpp"

namespace pinscope::gui {

/// Gets a lesson's results off the window's thread: live where it can, and otherwise from its recording.
class LessonSitting : public QObject {
    Q_OBJECT

public:
    struct Way {
        lesson::Language language = lesson::Language::cpp;
        bool tries_live = true;
        remote::Target machine{};
    };

    /// Forgets the results, and any that are on their way.
    void reset();
    /// Takes those of an earlier sitting.
    void resume(std::shared_ptr<const lesson::Results> results);
    /// Unless it has them, or has failed to get them.
    void ensure_results(const lesson::Lesson& lesson, const Way& way);

    [[nodiscard]] const std::shared_ptr<const lesson::Results>& results() const { return results_; }
    /// What it is doing, or what went wrong.
    [[nodiscard]] const QString& status() const { return status_; }
    /// Why the recording plays, on a machine that has a GPU or that was picked.
    [[nodiscard]] const QString& why_not_live() const { return why_not_live_; }
    [[nodiscard]] bool is_busy() const { return job_.is_running(); }

signals:
    void changed();

private:
    std::shared_ptr<const lesson::Results> results_;
    QString status_;
    QString why_not_live_;
    bool was_tried_ = false;
    std::uint64_t number_ = 0;  ///< Counts resets, so that a late result is not taken for the next lesson's.
    Job job_;
};

}  // namespace pinscope::gui
