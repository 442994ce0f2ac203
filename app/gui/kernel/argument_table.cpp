#include "app/gui/kernel/argument_table.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>

#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"

namespace pinscope::gui {
namespace {

using Role = lab::Argument::Role;

enum Column : std::uint8_t {
    role_column,
    type_column,
    amount_column,
    mode_column,
    global_column,
    column_count
};

QComboBox* box_of(const QStringList& choices, std::string_view chosen) {
    auto* box = new QComboBox;
    box->addItems(choices);
    box->setCurrentText(qt(chosen));
    return box;
}

}  // namespace

ArgumentTable::ArgumentTable() : QTableWidget(0, column_count) {
    setObjectName("arguments");
    setHorizontalHeaderLabels({"is", "type", "amount", "mode", "global"});
    const std::array tips{
        "A buffer that goes in, out or both ways; a scalar; or the element count.", "",
        "A scalar's value, or a length such as n, n/256, 2*n or 100, with n elements at each size.",
        "A swept buffer takes each of the ticked modes in turn.",
        "The __device__ pointer that gets the buffer's address, if no parameter does."};
    for (int column = 0; column < column_count; ++column)
        horizontalHeaderItem(column)->setToolTip(tips.at(static_cast<std::size_t>(column)));
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(global_column, QHeaderView::Stretch);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
    setTabKeyNavigation(false);
}

void ArgumentTable::add_argument(const lab::Argument& argument) {
    QStringList roles;
    QStringList types;
    QStringList modes{"swept"};
    for (const auto name : lab::Argument::role_names) roles.append(qt(name));
    for (const auto& type : lab::element_types()) types.append(qt(type.name));
    for (const auto& mode : lab::all_modes()) modes.append(qt(mode.name));
    modes.removeOne(qt(lab::name(lab::Mode::overlapped)));

    QComboBox* role = box_of(roles, lab::Argument::role_names.at(static_cast<std::size_t>(argument.role)));
    const std::array<QWidget*, column_count> cells{
        role, box_of(types, argument.type->name),
        new QLineEdit(qt(argument.role == Role::scalar ? argument.value : argument.length.text())),
        box_of(modes, argument.mode ? lab::name(*argument.mode) : "swept"),
        new QLineEdit(qt(argument.global))};
    const int row = rowCount();
    insertRow(row);
    for (int column = 0; column < column_count; ++column) {
        QWidget* cell = cells.at(static_cast<std::size_t>(column));
        cell->setAccessibleName(horizontalHeaderItem(column)->text());
        if (column == amount_column) cell->setMaximumWidth(fontMetrics().averageCharWidth() * 11);
        setCellWidget(row, column, cell);
    }
    const auto enable = [cells](int chosen) {
        for (QWidget* cell : {cells[mode_column], cells[global_column]})
            cell->setEnabled(static_cast<Role>(chosen) <= Role::inout);
    };
    enable(role->currentIndex());
    connect(role, &QComboBox::currentIndexChanged, this, enable);
}

void ArgumentTable::remove_argument() {
    removeRow(currentRow() >= 0 ? currentRow() : rowCount() - 1);
}

void ArgumentTable::set_arguments(const std::vector<lab::Argument>& arguments) {
    setRowCount(0);
    for (const auto& argument : arguments) add_argument(argument);
}

std::vector<lab::Argument> ArgumentTable::arguments() const {
    std::vector<lab::Argument> all;
    for (int row = 0; row < rowCount(); ++row) {
        const auto text = [&](Column column) {
            const QWidget* cell = cellWidget(row, column);
            return cell->isEnabledTo(this)
                       ? cell->property(cell->inherits("QComboBox") ? "currentText" : "text")
                             .toString()
                             .trimmed()
                       : QString();
        };
        QString spelled = text(role_column) + ':' + text(type_column);
        spelled +=
            text(role_column) == "scalar" ? '=' + text(amount_column) : '[' + text(amount_column) + ']';
        if (!text(mode_column).isEmpty() && text(mode_column) != "swept") spelled += ':' + text(mode_column);
        if (!text(global_column).isEmpty()) spelled += '@' + text(global_column);
        try {
            all.push_back(lab::Argument::parse(spelled.toStdString()));
        } catch (const InputError& error) {
            throw InputError("argument " + std::to_string(row + 1) + ": " + error.what());
        }
    }
    return all;
}

}  // namespace pinscope::gui
