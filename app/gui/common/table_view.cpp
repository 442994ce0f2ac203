#include "app/gui/common/table_view.hpp"

#include <QHeaderView>

#include "app/gui/common/style.hpp"

namespace pinscope::gui {

TableView::TableView(const char* name) {
    setObjectName(name);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    horizontalHeader()->setHighlightSections(false);
}

void TableView::show_table(const report::Table& table) {
    const QSignalBlocker quiet(this);
    setColumnCount(static_cast<int>(table.columns.size()));
    setRowCount(static_cast<int>(table.rows.size()));
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const auto cell = [&](const std::string& text) {
            auto* item = new QTableWidgetItem(qt(text));
            const bool is_left = table.columns[column].align == report::Table::Align::left;
            item->setTextAlignment(Qt::AlignVCenter | (is_left ? Qt::AlignLeft : Qt::AlignRight));
            return item;
        };
        setHorizontalHeaderItem(static_cast<int>(column), cell(table.columns[column].title));
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            setItem(static_cast<int>(row), static_cast<int>(column), cell(table.rows[row].at(column)));
        }
    }
    resizeColumnsToContents();
}

}  // namespace pinscope::gui
