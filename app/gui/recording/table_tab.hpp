#pragma once

#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "app/gui/common/table_view.hpp"
#include "app/gui/recording/recording_tab.hpp"

namespace pinscope::gui {

/// A table, with a line under it that says how to read it.
class TableTab : public RecordingTab {
public:
    TableTab(Explored explored, const char* name)
        : RecordingTab(std::move(explored)), table_(new TableView(name)) {
        key_->setForegroundRole(QPalette::PlaceholderText);
        column_->setContentsMargins(0, 0, 0, 2);
        column_->setSpacing(2);
        column_->addWidget(table_, 1);
        column_->addWidget(key_);
        setFocusProxy(table_);
        connect(table_, &TableView::picked, this, [this](std::size_t row) { pick(row, false); });
        connect(table_, &TableView::opened, this, [this](std::size_t row) { pick(row, true); });
    }

    void filter(const QString& text) override { table_->filter(text); }

protected:
    virtual void pick(std::size_t row, bool is_opened) = 0;

    /// Leaves the selection alone if its row will do: a line can have several.
    void select_where(const auto& rows, const auto& test) {
        if (table_->selected() && test(rows[*table_->selected()])) return;
        const auto row = std::ranges::find_if(rows, test);
        table_->select(row != rows.end() ? std::optional<std::size_t>(row - rows.begin()) : std::nullopt);
    }

    [[nodiscard]] TableView& table() const { return *table_; }
    [[nodiscard]] QLabel* key() const { return key_; }
    [[nodiscard]] QVBoxLayout& column() const { return *column_; }

private:
    TableView* table_;
    QLabel* key_ = one_line_label("key");
    QVBoxLayout* column_ = new QVBoxLayout(this);
};

}  // namespace pinscope::gui
