#include "app/gui/task_bar.hpp"

#include <QDesktopServices>
#include <QHBoxLayout>
#include <QUrl>

#include "app/gui/common/style.hpp"

namespace pinscope::gui {

TaskBar::TaskBar() : title_(one_line_label("task", {})) {
    cancel_->setObjectName("cancel-task");
    cancel_->setShortcut(Qt::Key_Escape);
    connect(cancel_, &QPushButton::clicked, this, &TaskBar::cancel);
    connect(open_, &QPushButton::clicked, this,
            [this] { QDesktopServices::openUrl(QUrl::fromLocalFile(announced_path_)); });
    announcement_.setSingleShot(true);
    connect(&announcement_, &QTimer::timeout, this, [this] { setVisible(is_busy()); });
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 2, 8, 2);
    layout->addWidget(title_, 1);
    layout->addWidget(progress_, 1);
    layout->addWidget(cancel_);
    layout->addWidget(open_);
    hide();
}

void TaskBar::add(const QString& title, Task task) {
    waiting_.emplace_back(title, std::move(task));
    if (!is_busy()) start_next();
}

void TaskBar::announce(const QString& words, const QString& path) {
    announced_path_ = path;
    set_line(title_, words);
    announcement_.start(std::chrono::seconds(15));
}

void TaskBar::cancel() {
    is_cancelled_ = true;
    waiting_.clear();
    job_.cancel();
    title_->setText("Cancelling…");
}

void TaskBar::start_next() {
    if (!waiting_.empty()) announcement_.stop();
    setVisible(!waiting_.empty() || announcement_.isActive());
    for (QWidget* part : std::array<QWidget*, 2>{progress_, cancel_}) part->setHidden(waiting_.empty());
    open_->setVisible(waiting_.empty());
    if (waiting_.empty()) return;
    set_line(title_, waiting_.front().first);
    progress_->setRange(0, 0);
    is_cancelled_ = false;
    const auto rest = std::make_shared<std::function<void()>>();
    const auto work = [this, rest, task = std::move(waiting_.front().second)](const std::stop_token& stop) {
        int shown = 0;
        *rest = task([&](double share) {
            if (stop.stop_requested()) throw Cancelled();
            const auto percent = static_cast<int>(100 * share);
            if (std::exchange(shown, percent) == percent) return;
            job_.post([this, percent] {
                // What follows the reading has no measure.
                progress_->setRange(0, percent < 100 ? 100 : 0);
                progress_->setValue(percent);
            });
        });
    };
    waiting_.pop_front();
    job_.start(work, [this, rest](const QString& problem) {
        if (!is_cancelled_) problem.isEmpty() ? (*rest)() : emit failed(problem);
        if (!is_busy()) start_next();
    });
}

}  // namespace pinscope::gui
