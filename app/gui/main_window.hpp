#pragma once

#include <QMainWindow>
#include <QPushButton>
#include <QStackedWidget>

#include "app/gui/common/machine_picker.hpp"
#include "app/gui/common/page.hpp"
#include "app/gui/recording/comparison_page.hpp"
#include "app/gui/sidebar.hpp"
#include "app/gui/task_bar.hpp"

namespace pinscope::gui {

class KernelPage;
class LabPage;
class LessonsPage;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Of the pages that are always there, in their order.
    static QStringList page_names() { return {"start", "lab", "kernel", "record", "lessons"}; }

    MainWindow();

    void show_page(const QString& name) {
        sidebar_->setCurrentRow(static_cast<int>(page_names().indexOf(name)));
    }

    /// Loads in the background, merges, and adds a page to the sidebar.
    void open_files(const QStringList& paths);
    [[nodiscard]] Page* current_page() const;
    [[nodiscard]] bool is_busy() const;

signals:
    void failed(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // In main_window_menus.cpp.
    void add_file_menu();
    void add_view_menu();
    void add_help_menu();
    void list_recent_files(QMenu& menu);
    void update_actions();

    void add_fixed_pages();
    void offer_way_back();
    /// One that has files is named after them.
    void add_page(const QString& name, Page* page, const QStringList& files = {});
    void name_pages();
    [[nodiscard]] std::vector<ComparisonPage::Source> comparable() const;
    [[nodiscard]] Page* page_at(int index) const;
    void open_kernel(const std::filesystem::path& path);
    void ask_to_open();
    bool ask_to_save();
    void ask_to_export();
    void export_report(const std::vector<Page::Report>& reports);
    void ask_to_compare();
    void close_file();
    bool may_close(int index);

    Sidebar* sidebar_ = new Sidebar;
    QStackedWidget* pages_ = new QStackedWidget;
    TaskBar* tasks_ = new TaskBar;
    QPushButton* way_back_ = new QPushButton("← Back to the Lesson (Esc)");
    bool is_presenting_ = false;
    bool has_left_lesson_ = false;  ///< By one of its links.
    MachineChoice* machine_ = new MachineChoice(this);
    LabPage* lab_page_;
    KernelPage* kernel_page_;
    LessonsPage* lessons_page_;
    int fixed_pages_ = 0;
    std::map<std::string, report::Tailoring> tailorings_;  ///< Of each report that was exported, by its name.
    QAction* save_ = nullptr;
    QAction* export_ = nullptr;
    QAction* compare_ = nullptr;
    QAction* close_ = nullptr;
};

}  // namespace pinscope::gui
