#include "app/gui/lessons/lesson_sitting.hpp"

#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"
#include "core/remote/jobs.hpp"

namespace pinscope::gui {

void LessonSitting::reset() {
    ++number_;
    job_.cancel();
    results_.reset();
    status_.clear();
    why_not_live_.clear();
    was_tried_ = false;
}

void LessonSitting::resume(std::shared_ptr<const lesson::Results> results) {
    reset();
    results_ = std::move(results);
    was_tried_ = results_ != nullptr;
}

void LessonSitting::ensure_results(const lesson::Lesson& lesson, const Way& way) {
    if (was_tried_) return;
    status_ = "Running…";
    if (is_busy()) return;
    was_tried_ = true;
    const auto outcome = std::make_shared<std::pair<lesson::Results, QString>>();
    const auto work = [this, outcome, lesson, way, number = number_](const std::stop_token& stop) {
        const auto tell = [&](const std::string& text) {
            job_.post([this, text, number] {
                if (number != number_) return;
                status_ = "Running: " + qt(text) + "…";
                emit changed();
            });
        };
        const auto is_cancelled = [&] { return stop.stop_requested(); };
        try {
            if (way.tries_live &&
                (!way.machine.is_local() || sweep::find_gpus(is_cancelled).first_failure() == nullptr)) {
                outcome->first =
                    remote::run_live(way.machine, {.tell = tell, .should_cancel = is_cancelled}, lesson,
                                     {.language = way.language, .tell = tell, .should_cancel = is_cancelled});
                return;
            }
        } catch (const Error& error) {
            // A fault of the lesson's own is its author's to see. A talk must go on if the network fails.
            if (way.machine.is_local() && dynamic_cast<const GpuError*>(&error) == nullptr) throw;
            outcome->second = QString("It could not run live: ") + error.what();
        }
        outcome->first = lesson::recorded_results(lesson);
    };
    job_.start(work, [this, outcome, number = number_](const QString& problem) {
        if (number == number_) {
            if (problem.isEmpty()) results_ = std::make_shared<lesson::Results>(std::move(outcome->first));
            why_not_live_ = outcome->second;
            status_ = problem.isEmpty() ? problem : (why_not_live_ + ' ' + problem).trimmed();
        }
        emit changed();
    });
}

}  // namespace pinscope::gui
