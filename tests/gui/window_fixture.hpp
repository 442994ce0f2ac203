#pragma once

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QTableView>
#include <QTest>

#include "app/gui/main_window.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {

/// The real window, offscreen, driven by mouse and keyboard events.
class WindowFixture : public testing::Test {
protected:
    static void SetUpTestSuite();
    void TearDown() override;

    /// The environment is what the window's child processes will see.
    void open(const Environment& environment);

    template <class Widget = QWidget>
    Widget* find(const char* name) const {
        const QWidget* dialog = QApplication::activeModalWidget();
        const auto named = (dialog != nullptr ? dialog : window->current_page())->findChildren<Widget*>(name);
        const auto visible = std::ranges::find_if(named, [](const Widget* it) { return it->isVisible(); });
        Widget* widget = visible != named.end() ? *visible : named.value(0);
        if (widget == nullptr) widget = window->findChild<Widget*>(name);
        if (widget == nullptr) throw Error(std::string("the window has no ") + name);
        return widget;
    }

    [[nodiscard]] std::string text_of(const char* label) const {
        return find<QLabel>(label)->text().toStdString();
    }
    /// Of all the labels within a widget.
    [[nodiscard]] std::string text_in(const char* widget) const;
    [[nodiscard]] int rows_in(const char* table) const {
        return find<QTableView>(table)->model()->rowCount();
    }
    [[nodiscard]] std::string cell_of(const char* table, int row, int column) const {
        return find<QTableView>(table)->model()->index(row, column).data().toString().toStdString();
    }

    void resize_window(QSize size) const;
    /// Nothing is cut off, and everything has a name. It also offers a screenshot.
    void expect_sound(const QString& name) const;
    void press_key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
    /// The first of a picture's targets whose words start so.
    void click_target(const char* picture, std::string_view words) const;
    void go_to(const QString& page) const;
    void click_tab(const QString& title) const;
    void click_row(const char* table, int row) const;
    void click(const char* button) const;
    void choose(const char* box, const QString& entry) const;
    void type_into(const char* field, const QString& text) const;
    /// Presses a shortcut, and answers the file dialog that it opens.
    void use_file_dialog(Qt::Key key, const std::string& path) const;
    void answer_file_dialog(const std::function<void()>& open_it, const std::string& path) const;
    /// Presses Ctrl+E, and waits for its dialog.
    void ask_to_export() const;
    /// With that dialog, which it opens if it is not open.
    void export_to(const std::string& path) const;
    static void wait_until(const std::function<bool()>& condition);
    void wait_until_idle() const;
    /// Saves a picture of the window if PINSCOPE_SCREENSHOTS names a folder.
    void offer_screenshot(const QString& name) const;

    Scratch scratch;
    std::unique_ptr<gui::MainWindow> window;

private:
    std::map<std::string, QByteArray> earlier_environment_;
};

}  // namespace pinscope::test
