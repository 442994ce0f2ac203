#include <QActionGroup>
#include <QFileInfo>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>

#include "app/gui/common/files.hpp"
#include "app/gui/common/theme.hpp"
#include "app/gui/common/timeline/timeline_view.hpp"
#include "app/gui/lessons/lessons_page.hpp"
#include "app/gui/main_window.hpp"
#include "app/gui/recording/recording_page.hpp"

namespace pinscope::gui {

void MainWindow::add_file_menu() {
    QMenu* menu = menuBar()->addMenu("&File");
    menu->addAction("&Open…", QKeySequence::Open, this, &MainWindow::ask_to_open);
    menu->addAction("Open and &Merge…", QKeySequence("Ctrl+M"), this,
                    [this] { open_files(ask_for_files(this, "Open the Files of One Job")); });
    QMenu* recent = menu->addMenu("Open &Recent");
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { list_recent_files(*recent); });
    compare_ =
        menu->addAction("Compare &With Earlier…", QKeySequence("Ctrl+D"), this, &MainWindow::ask_to_compare);
    menu->addSeparator();
    save_ = menu->addAction("&Save As…", QKeySequence::Save, this, &MainWindow::ask_to_save);
    export_ = menu->addAction("&Export Report…", QKeySequence("Ctrl+E"), this, &MainWindow::ask_to_export);
    menu->addAction("Save &Picture…", QKeySequence("Ctrl+P"), this, [this] {
        QWidget* picture = picture_in(*current_page());
        picture != nullptr ? ask_to_save_picture(*picture) : emit failed("This page shows no plot.");
    });
    menu->addSeparator();
    close_ = menu->addAction("&Close File", QKeySequence("Ctrl+W"), this, &MainWindow::close_file);
    menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::list_recent_files(QMenu& menu) {
    menu.clear();
    for (const QString& path : QSettings().value("recent").toStringList())
        menu.addAction(QString(path).replace('&', "&&"), this, [this, path] { open_files({path}); })
            ->setEnabled(QFileInfo::exists(path));
    menu.addSeparator();
    menu.addAction("&Clear", [] { QSettings().remove("recent"); })->setEnabled(menu.actions().size() > 2);
}

void MainWindow::add_view_menu() {
    QMenu* menu = menuBar()->addMenu("&View");
    const auto add_step = [&](const char* title, const char* keys, int step) {
        menu->addAction(title, QKeySequence(keys), this, [this, step] {
            sidebar_->setCurrentRow((sidebar_->currentRow() + step + sidebar_->count()) % sidebar_->count());
        });
    };
    add_step("&Next Page", "Ctrl+PgDown", 1);
    add_step("&Previous Page", "Ctrl+PgUp", -1);
    menu->addAction("&Go to the Main View", QKeySequence("F6"), this, [this] { current_page()->setFocus(); });
    menu->addSeparator();
    auto* themes = new QActionGroup(this);
    for (const QString& name : theme_names()) {
        QAction* action =
            menu->addAction('&' + name.front().toUpper() + name.mid(1) + " Theme", this, [name] {
                apply_theme(name);
                QSettings().setValue("theme", name);
            });
        action->setObjectName(name + "-theme");
        action->setCheckable(true);
        action->setChecked(name == QSettings().value("theme", "system"));
        themes->addAction(action);
    }
}

void MainWindow::add_help_menu() {
    QMenu* menu = menuBar()->addMenu("&Help");
    menu->addAction("&Keys", QKeySequence::HelpContents, this, [this] {
        QMessageBox::information(
            this, "Keys",
            "Tab moves between views, and Ctrl+Tab between tabs. F6 goes to the page's main view.\n\nOn the "
            "lab's map, curve and bars, the arrows move and Enter opens.\n\nIn a table, S sorts "
            "by the current column and Ctrl+C copies it all.\n\nIn the timeline:\n" +
                QString(TimelineView::help).replace(". ", ".\n") + "\n\nOn a recording's page:\n" +
                QString(RecordingPage::help).replace(". ", ".\n") + "\n\nIn a lesson:\n" +
                QString(LessonsPage::help).replace(". ", ".\n") + '.');
    });
    menu->addAction("&About", this, [this] {
        QMessageBox::about(
            this, "About pinscope",
            "pinscope " PINSCOPE_VERSION
            "\n\nHow data gets between host and GPU, what that costs, and how to fix it."
            "\n\nThis window uses Qt and QCustomPlot, and so is under the GNU GPL, version 3 or later.");
    });
}

void MainWindow::update_actions() {
    const Page& page = *current_page();
    save_->setEnabled(page.can_save());
    export_->setEnabled(bool(page.reports()));
    compare_->setEnabled(bool(page.results()));
    name_pages();
    close_->setEnabled(pages_->currentIndex() >= fixed_pages_);
}

}  // namespace pinscope::gui
