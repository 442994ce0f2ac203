#include "app/gui/common/table_view.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <numeric>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

/// Sorting or filtering more would hold the window up.
constexpr std::size_t most_sorted_rows = 20'000;

/// Sorts "900 µs" before "1.2 ms", and what is unknown before both.
double magnitude_of(const QString& cell) {
    static const QHash<QString, double> units{{"ns", 1},       {"µs", 1e3},     {"ms", 1e6},
                                              {"s", 1e9},      {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                              {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    bool is_number = false;
    const double number = cell.section(' ', 0, 0).remove('%').remove('*').toDouble(&is_number);
    return is_number ? number * units.value(cell.section(' ', 1, 1), 1)
                     : -std::numeric_limits<double>::infinity();
}

/// Sorts line 9 before line 10.
QString padded_line(const QString& cell) {
    const qsizetype colon = cell.lastIndexOf(':');
    return colon < 0 ? cell : cell.left(colon) + cell.mid(colon + 1).rightJustified(10, '0');
}

}  // namespace

class TableView::Cells : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void replace(std::vector<report::Table::Column> headings, std::size_t rows, RowCells words) {
        beginResetModel();
        columns = std::move(headings);
        count = rows;
        cells_of_ = std::move(words);
        worded_.clear();
        endResetModel();
    }

    [[nodiscard]] const std::vector<std::string>& cells(int row) const {
        if (worded_.size() > most_sorted_rows) worded_.clear();
        const auto [found, is_new] = worded_.try_emplace(row);
        if (is_new) found->second = cells_of_(static_cast<std::size_t>(row));
        return found->second;
    }

    int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(count); }
    int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(columns.size()); }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section >= std::ssize(columns)) return {};
        return value_of(columns.at(static_cast<std::size_t>(section)).title, section, role);
    }

    QVariant data(const QModelIndex& at, int role) const override {
        return value_of(cells(at.row()).at(static_cast<std::size_t>(at.column())), at.column(), role);
    }

    std::vector<report::Table::Column> columns;
    std::size_t count = 0;

private:
    [[nodiscard]] QVariant value_of(const std::string& text, int column, int role) const {
        const bool is_text = columns.at(static_cast<std::size_t>(column)).align == report::Table::Align::left;
        switch (role) {
            case Qt::DisplayRole: return qt(printable(text));
            case Qt::ToolTipRole: return is_text && text.size() > 12 ? plain_tooltip(qt(text)) : QVariant();
            case Qt::TextAlignmentRole:
                return static_cast<int>(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
            case Qt::UserRole:
                return is_text ? QVariant(padded_line(qt(text))) : QVariant(magnitude_of(qt(text)));
            default: return {};
        }
    }

    RowCells cells_of_;
    mutable std::unordered_map<int, std::vector<std::string>> worded_;
};

class TableView::Shown : public QSortFilterProxyModel {
public:
    Shown(Cells* cells, QObject* parent) : QSortFilterProxyModel(parent), cells_(cells) {
        setSourceModel(cells);
        setSortRole(Qt::UserRole);
    }

    void keep(const QString& text) {
        if (std::exchange(wanted, pinscope::lower(trim(text.toStdString()))) != wanted &&
            cells_->count <= most_sorted_rows)
            invalidateRowsFilter();
    }

    std::string wanted;

protected:
    [[nodiscard]] bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
        return wanted.empty() || cells_->count > most_sorted_rows ||
               std::ranges::any_of(cells_->cells(row), [&](const std::string& cell) {
                   return contains(pinscope::lower(cell), wanted);
               });
    }

private:
    Cells* cells_;
};

TableView::TableView(const char* name) : cells_(new Cells(this)), shown_(new Shown(cells_, this)) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(shown_);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setAlternatingRowColors(true);
    setShowGrid(false);
    // A column of figures ends where one of words begins, and their headings would run together.
    setStyleSheet("QTableView::item { padding: 0 4px; } QHeaderView::section { padding: 2px 6px; }");
    setWordWrap(false);
    setTextElideMode(Qt::ElideMiddle);
    verticalHeader()->hide();
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const auto row = selected()) emit picked(*row);
    });
    connect(this, &QTableView::doubleClicked, this, [this] {
        if (const auto row = selected()) emit opened(*row);
    });
}

void TableView::show_table(report::Table table, const std::vector<std::string>& keywords) {
    // A cell beyond the last column is never shown.
    for (std::size_t row = 0; row < keywords.size(); ++row) table.rows.at(row).push_back(keywords[row]);
    const std::size_t count = table.rows.size();
    show_rows(std::move(table.columns), count,
              [rows = std::move(table.rows)](std::size_t row) { return rows.at(row); });
}

void TableView::show_rows(std::vector<report::Table::Column> columns, std::size_t count, RowCells cells_of) {
    const QSignalBlocker quiet(this);
    if (count > most_sorted_rows) sortByColumn(-1, Qt::DescendingOrder);
    cells_->replace(std::move(columns), count, std::move(cells_of));
    horizontalHeader()->setSectionsClickable(count <= most_sorted_rows);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    whole_widths_.clear();
    // From the first rows, whether or not a filter hides them.
    constexpr std::size_t measured_rows = 200;
    for (const auto& column : cells_->columns)
        whole_widths_.push_back(fontMetrics().horizontalAdvance(qt(column.title)) + 16);
    for (int row = 0; row < static_cast<int>(std::min(count, measured_rows)); ++row) {
        std::ranges::transform(
            whole_widths_, cells_->cells(row), whole_widths_.begin(),
            [&](int width, const std::string& cell) {
                return std::max(width,
                                fontMetrics().horizontalAdvance(qt(printable(cell.substr(0, 100)))) + 16);
            });
    }
    fit_columns();
}

/// The widest columns of words give way, so that the figures stay in view.
void TableView::fit_columns() {
    const int letter = fontMetrics().averageCharWidth();
    const auto width_of = [&](std::size_t column, int most) {
        const bool is_text = cells_->columns[column].align == report::Table::Align::left;
        return is_text ? std::min(whole_widths_[column], most) : whole_widths_[column];
    };
    int most = 100 * letter;
    for (; most > 20 * letter; most -= 2) {
        int total = 0;
        for (std::size_t column = 0; column < whole_widths_.size(); ++column) total += width_of(column, most);
        if (total <= viewport()->width()) break;
    }
    for (std::size_t column = 0; column < whole_widths_.size(); ++column)
        setColumnWidth(static_cast<int>(column), width_of(column, most));
}

void TableView::set_placeholder(const QString& words) {
    placeholder_ = words;
    filter(qt(shown_->wanted));
}

void TableView::filter(const QString& text) {
    const QSignalBlocker quiet(this);
    shown_->keep(text);
    const QString if_empty =
        cells_->count > 0 ? "No match for '" + text.trimmed() + "' in this table." : placeholder_;
    setAccessibleDescription(shown_->rowCount() == 0 ? if_empty : "");
    viewport()->update();
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (shown_->rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     accessibleDescription());
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) fit_columns();
}

std::optional<std::size_t> TableView::selected() const {
    const auto rows = selectionModel()->selectedRows();
    return rows.isEmpty() ? std::nullopt
                          : std::optional<std::size_t>(shown_->mapToSource(rows.front()).row());
}

void TableView::select(std::optional<std::size_t> row) {
    const QSignalBlocker quiet(this);
    const QModelIndex at =
        row ? shown_->mapFromSource(cells_->index(static_cast<int>(*row), 0)) : QModelIndex();
    at.isValid() ? selectRow(at.row()) : clearSelection();
}

void TableView::fit_height(int most_rows) {
    setFixedHeight(horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
                   horizontalScrollBar()->sizeHint().height() +
                   std::min(shown_->rowCount(), most_rows) * verticalHeader()->defaultSectionSize());
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_S && event->modifiers() == Qt::NoModifier && currentIndex().isValid() &&
        cells_->count <= most_sorted_rows) {
        const bool is_sorted =
            shown_->sortColumn() == currentIndex().column() && shown_->sortOrder() == Qt::DescendingOrder;
        sortByColumn(currentIndex().column(), is_sorted ? Qt::AscendingOrder : Qt::DescendingOrder);
    } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && selected()) {
        emit opened(*selected());
    } else if (event->matches(QKeySequence::Copy)) {
        report::Table copied{.columns = cells_->columns};
        for (int row = 0; row < shown_->rowCount(); ++row)
            copied.rows.emplace_back(cells_->cells(shown_->mapToSource(shown_->index(row, 0)).row()))
                .resize(copied.columns.size());
        QGuiApplication::clipboard()->setText(qt(copied.as_text()));
    } else {
        QTableView::keyPressEvent(event);
    }
}

}  // namespace pinscope::gui
