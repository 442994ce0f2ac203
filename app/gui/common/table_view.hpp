#pragma once

#include <QSortFilterProxyModel>
#include <QTableView>

#include "core/report/table.hpp"

namespace pinscope::gui {

/// Shows a report's table, read-only, a row selected at a time. A click on a heading sorts, and Ctrl+C copies
/// what is shown. Rows are numbered as in the table, however they are sorted.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(const char* name);

    void show_table(report::Table table);
    /// Keeps the rows that have this text in a cell.
    void filter(const QString& text) { shown_.setFilterFixedString(text); }
    /// Without a signal.
    void select(std::optional<std::size_t> row);
    [[nodiscard]] std::optional<std::size_t> selected() const;
    /// Makes it just high enough for its rows, up to a number of them.
    void fit_height(int most_rows);

signals:
    void picked(std::size_t row);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Cells;
    Cells* cells_;
    QSortFilterProxyModel shown_;
};

}  // namespace pinscope::gui
