#include "app/gui/common/table_view.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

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

    void replace(report::Table next) {
        beginResetModel();
        table = std::move(next);
        endResetModel();
    }

    int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(table.rows.size()); }
    int columnCount(const QModelIndex& /*parent*/) const override {
        return static_cast<int>(table.columns.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section >= std::ssize(table.columns)) return {};
        return value_of(table.columns.at(static_cast<std::size_t>(section)).title, section, role);
    }

    QVariant data(const QModelIndex& at, int role) const override {
        return value_of(
            table.rows.at(static_cast<std::size_t>(at.row())).at(static_cast<std::size_t>(at.column())),
            at.column(), role);
    }

    report::Table table;

private:
    [[nodiscard]] QVariant value_of(const std::string& text, int column, int role) const {
        const bool is_text =
            table.columns.at(static_cast<std::size_t>(column)).align == report::Table::Align::left;
        switch (role) {
            case Qt::DisplayRole: return qt(printable(text));
            case Qt::ToolTipRole: return text.size() > 30 ? plain_tooltip(qt(text)) : QVariant();
            case Qt::TextAlignmentRole:
                return static_cast<int>(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
            case Qt::UserRole:
                return is_text ? QVariant(padded_line(qt(text))) : QVariant(magnitude_of(qt(text)));
            default: return {};
        }
    }
};

TableView::TableView(const char* name) : cells_(new Cells(this)) {
    setObjectName(name);
    setAccessibleName(name);
    shown_.setSourceModel(cells_);
    shown_.setSortRole(Qt::UserRole);
    shown_.setFilterKeyColumn(-1);
    shown_.setFilterCaseSensitivity(Qt::CaseInsensitive);
    setModel(&shown_);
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
    horizontalHeader()->setResizeContentsPrecision(100);
    horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const auto row = selected()) emit picked(*row);
    });
}

void TableView::show_table(report::Table table) {
    const QSignalBlocker quiet(this);
    cells_->replace(std::move(table));
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    for (int column = 0; column < shown_.columnCount(); ++column) {
        const int heading = horizontalHeader()->fontMetrics().horizontalAdvance(
                                shown_.headerData(column, Qt::Horizontal).toString()) +
                            14;
        setColumnWidth(column, std::min(std::max(heading, sizeHintForColumn(column)),
                                        fontMetrics().averageCharWidth() * 60));
    }
}

std::optional<std::size_t> TableView::selected() const {
    const auto rows = selectionModel()->selectedRows();
    return rows.isEmpty() ? std::nullopt : std::optional<std::size_t>(shown_.mapToSource(rows.front()).row());
}

void TableView::select(std::optional<std::size_t> row) {
    const QSignalBlocker quiet(this);
    const QModelIndex at =
        row ? shown_.mapFromSource(cells_->index(static_cast<int>(*row), 0)) : QModelIndex();
    at.isValid() ? selectRow(at.row()) : clearSelection();
}

void TableView::fit_height(int most_rows) {
    setFixedHeight(horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
                   horizontalScrollBar()->sizeHint().height() +
                   std::min(shown_.rowCount(), most_rows) * verticalHeader()->defaultSectionSize());
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_S && event->modifiers() == Qt::NoModifier && currentIndex().isValid()) {
        const bool is_sorted =
            shown_.sortColumn() == currentIndex().column() && shown_.sortOrder() == Qt::DescendingOrder;
        sortByColumn(currentIndex().column(), is_sorted ? Qt::AscendingOrder : Qt::DescendingOrder);
    } else if (event->matches(QKeySequence::Copy)) {
        report::Table copied{.columns = cells_->table.columns};
        for (int row = 0; row < shown_.rowCount(); ++row)
            copied.rows.push_back(cells_->table.rows.at(
                static_cast<std::size_t>(shown_.mapToSource(shown_.index(row, 0)).row())));
        QGuiApplication::clipboard()->setText(qt(copied.as_text()));
    } else {
        QTableView::keyPressEvent(event);
    }
}

}  // namespace pinscope::gui
