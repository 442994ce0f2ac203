#pragma once

#include <QCommandLinkButton>
#include <QLabel>
#include <QListWidget>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"

namespace pinscope::gui {

class PathPlayer;

/// The four things that people come for, files to open, and a line on this machine.
class StartPage : public Page {
    Q_OBJECT

public:
    StartPage();

    [[nodiscard]] bool is_busy() const override { return job_.is_running(); }

signals:
    void measure_clicked();
    void record_clicked();
    void open_clicked();

protected:
    void showEvent(QShowEvent* /*event*/) override { list_recent_files(); }

private:
    QLayout* ways_in();
    QLayout* machine_row();
    QWidget* file_lists();
    void list_recent_files();
    void look_at_the_machine();
    void ask_the_doctor();

    QLabel* machine_;
    QLabel* picture_caption_;
    PathPlayer* picture_;
    QListWidget* recent_ = new QListWidget;
    QCommandLinkButton* measure_ = nullptr;
    QPushButton* details_ = nullptr;
    Job job_;
};

}  // namespace pinscope::gui
