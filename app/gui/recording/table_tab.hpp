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

    /// What a search finds a line by, beside its name.
    [[nodiscard]] std::string keywords_of(trace::Id<trace::Site> site) const {
        const trace::Code& code = explored().trace().code;
        return site ? code.sites[site].function + ' ' + std::string(code.source_at(code.sites[site])) : "";
    }
    [[nodiscard]] std::vector<std::string> keywords_in(const auto& rows) const {
        std::vector<std::string> all;
        all.reserve(rows.size());
        for (const auto& row : rows) all.push_back(keywords_of(row.site));
        return all;
    }

    /// With the whole of it in the tooltip.
    void show_key(const QString& brief, std::string_view whole) const {
        key_->setText(brief);
        key_->setToolTip(plain_tooltip(qt(whole)));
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
