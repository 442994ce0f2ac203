#pragma once

#include <QTableView>

#include "core/report/table.hpp"

namespace pinscope::gui {

/// Shows a report's table, read-only, a row selected at a time. A click on a heading sorts, and Ctrl+C copies
/// what is shown. Rows are numbered as in the table, however they are sorted.
class TableView : public QTableView {
    Q_OBJECT

public:
    using RowCells = std::function<std::vector<std::string>(std::size_t row)>;

    explicit TableView(const char* name);

    /// A filter finds a row by its keywords too.
    void show_table(report::Table table, const std::vector<std::string>& keywords = {});
    /// For rows that may be millions: each is worded when it is looked at. So many are neither sorted nor
    /// filtered.
    void show_rows(std::vector<report::Table::Column> columns, std::size_t count, RowCells cells_of);
    /// What it says when it has no rows.
    void set_placeholder(const QString& words);
    /// Keeps the rows that have this text in a cell.
    void filter(const QString& text);
    /// Without a signal.
    void select(std::optional<std::size_t> row);
    [[nodiscard]] std::optional<std::size_t> selected() const;
    /// Makes it just high enough for its rows, up to a number of them.
    void fit_height(int most_rows);

signals:
    void picked(std::size_t row);
    /// By a double click, or Enter.
    void opened(std::size_t row);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Cells;
    class Shown;

    void fit_columns();

    Cells* cells_;
    Shown* shown_;
    std::vector<int> whole_widths_;
    QString placeholder_;
};

}  // namespace pinscope::gui
