#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <deque>

#include "app/gui/common/job.hpp"
#include "core/base/progress.hpp"

namespace pinscope::gui {

/// Runs slow work off the window's thread, one task after another, showing its progress with Cancel.
class TaskBar : public QWidget {
    Q_OBJECT

public:
    /// Calls the Progress now and then, which throws once it is cancelled. Returns what is left to do on the
    /// window's thread.
    using Task = std::function<std::function<void()>(const Progress&)>;

    TaskBar();

    void add(const QString& title, Task task);
    /// Says for a while what has been done, with a button that opens the file.
    void announce(const QString& words, const QString& path);
    [[nodiscard]] bool is_busy() const { return job_.is_running(); }

signals:
    void failed(const QString& message);

private:
    void start_next();
    void cancel();

    QLabel* title_;
    QProgressBar* progress_ = new QProgressBar;
    QPushButton* cancel_ = new QPushButton("Cancel");
    QPushButton* open_ = new QPushButton("Open It");
    QString announced_path_;
    QTimer announcement_;
    std::deque<std::pair<QString, Task>> waiting_;
    bool is_cancelled_ = false;
    Job job_;
};

}  // namespace pinscope::gui
