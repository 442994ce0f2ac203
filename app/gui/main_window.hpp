#pragma once

#include <QListWidget>
#include <QMainWindow>
#include <QStackedWidget>
#include <deque>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"

namespace pinscope::gui {

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();

    /// Loads in the background, and adds a page to the sidebar.
    void open_file(const QString& path);

    [[nodiscard]] Page* current_page() const;
    [[nodiscard]] bool is_busy() const;

signals:
    void failed(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void add_menus();
    void add_page(const QString& name, Page* page, const QString& tooltip = {});
    [[nodiscard]] Page* page_at(int index) const;
    void load_next();
    void update_actions();
    void ask_to_open();
    bool ask_to_save();
    void ask_to_export();
    void close_file();
    bool attempt(const std::function<void()>& action);

    QListWidget* sidebar_ = new QListWidget;
    QStackedWidget* pages_ = new QStackedWidget;
    int fixed_pages_ = 0;
    QAction* save_ = nullptr;
    QAction* export_ = nullptr;
    QAction* close_ = nullptr;
    std::deque<QString> waiting_files_;
    Job loading_;
};

}  // namespace pinscope::gui
