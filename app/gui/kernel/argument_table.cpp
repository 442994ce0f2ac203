#include "app/gui/kernel/argument_table.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>

#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"

namespace pinscope::gui {
namespace {

using ArgumentRole = lab::Argument::Role;

enum Column : std::uint8_t {
    role_column,
    type_column,
    amount_column,
    mode_column,
    global_column,
    column_count
};

QComboBox* box_of(const QStringList& choices, const QString& chosen) {
    auto* box = new QComboBox;
    box->addItems(choices);
    box->setCurrentText(chosen);
    return box;
}

}  // namespace

ArgumentTable::ArgumentTable() : QTableWidget(0, column_count) {
    setObjectName("arguments");
    setAccessibleName("arguments");
    setHorizontalHeaderLabels({"is", "type", "amount", "mode", "global"});
    const std::array tips{
        "A buffer that goes in, out or both ways; a scalar; the element count; or a struct.", "",
        "A scalar's value, or a length such as n, n/256, 2*n or 100, with n elements at each size. "
        "A struct's fields, such as in:float, out:float, count:int, scalar:float=2.",
        "A swept buffer takes each of the ticked modes in turn.",
        "The __device__ pointer that gets the buffer's address, if no parameter does."};
    for (int column = 0; column < column_count; ++column)
        horizontalHeaderItem(column)->setToolTip(tips.at(static_cast<std::size_t>(column)));
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    for (const Column column : {amount_column, global_column})
        horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
    setTabKeyNavigation(false);
}

void ArgumentTable::add_argument(const lab::Argument& argument) {
    QString amount = qt(argument.role == ArgumentRole::scalar ? argument.value : argument.length.text());
    if (argument.role == ArgumentRole::structure)
        amount = qt(argument.text()).section('{', 1).chopped(1).replace(",", ", ");
    add_row({qt(lab::Argument::role_names.at(static_cast<std::size_t>(argument.role))),
             qt(argument.type->name), amount, argument.mode ? qt(lab::name(*argument.mode)) : "swept",
             qt(argument.global)});
}

void ArgumentTable::add_row(const QStringList& texts) {
    QStringList roles;
    QStringList types;
    QStringList modes{"swept"};
    for (const auto name : lab::Argument::role_names) roles.append(qt(name));
    for (const auto& type : lab::element_types()) types.append(qt(type.name));
    for (const auto& mode : lab::all_modes()) modes.append(qt(mode.name));
    modes.removeOne(qt(lab::name(lab::Mode::overlapped)));

    const std::array<QWidget*, column_count> editors{
        box_of(roles, texts[role_column]), box_of(types, texts[type_column]),
        new QLineEdit(texts[amount_column]), box_of(modes, texts[mode_column]),
        new QLineEdit(texts[global_column])};
    const int row = rowCount();
    insertRow(row);
    for (int column = 0; column < column_count; ++column) {
        QWidget* editor = editors.at(static_cast<std::size_t>(column));
        editor->setAccessibleName(horizontalHeaderItem(column)->text());
        setCellWidget(row, column, editor);
        if (auto* field = qobject_cast<QLineEdit*>(editor)) {
            field->setCursorPosition(0);
            connect(field, &QLineEdit::textChanged, this, &ArgumentTable::changed);
        } else {
            connect(qobject_cast<QComboBox*>(editor), &QComboBox::currentIndexChanged, this,
                    &ArgumentTable::match_roles);
        }
    }
    match_roles();
}

void ArgumentTable::match_roles() {
    clearSpans();
    for (int row = 0; row < rowCount(); ++row) {
        const auto role =
            static_cast<ArgumentRole>(qobject_cast<QComboBox*>(cellWidget(row, role_column))->currentIndex());
        cellWidget(row, type_column)->setEnabled(role != ArgumentRole::structure);
        for (const Column column : {mode_column, global_column})
            cellWidget(row, column)->setEnabled(role <= ArgumentRole::inout);
        // A struct's fields take the room of the cells that it has no use for.
        if (role == ArgumentRole::structure) setSpan(row, amount_column, 1, column_count - amount_column);
        cellWidget(row, amount_column)->raise();
    }
    updateEditorGeometries();
    emit changed();
}

void ArgumentTable::remove_argument() {
    removeRow(currentRow() >= 0 ? currentRow() : rowCount() - 1);
    match_roles();
}

ArgumentTable::Cells ArgumentTable::cells() const {
    Cells all(rowCount());
    for (int row = 0; row < rowCount(); ++row) {
        for (int column = 0; column < column_count; ++column) {
            const QWidget* editor = cellWidget(row, column);
            all[row].append(
                editor->property(editor->inherits("QComboBox") ? "currentText" : "text").toString());
        }
    }
    return all;
}

void ArgumentTable::set_cells(const Cells& cells) {
    setRowCount(0);
    for (const QStringList& row : cells) add_row(row);
}

void ArgumentTable::set_arguments(const std::vector<lab::Argument>& arguments) {
    setRowCount(0);
    for (const auto& argument : arguments) add_argument(argument);
}

std::vector<lab::Argument> ArgumentTable::arguments() const {
    std::vector<lab::Argument> all;
    const Cells texts = cells();
    for (int row = 0; row < rowCount(); ++row) {
        const auto text = [&](Column column) {
            return cellWidget(row, column)->isEnabledTo(this) ? texts[row][column].trimmed() : QString();
        };
        QString spelled = text(role_column) + ':' + text(type_column);
        spelled +=
            text(role_column) == "scalar" ? '=' + text(amount_column) : '[' + text(amount_column) + ']';
        if (!text(mode_column).isEmpty() && text(mode_column) != "swept") spelled += ':' + text(mode_column);
        if (!text(global_column).isEmpty()) spelled += '@' + text(global_column);
        if (text(role_column) == "struct") spelled = "struct{" + text(amount_column) + '}';
        try {
            all.push_back(lab::Argument::parse(spelled.toStdString()));
        } catch (const InputError& error) {
            throw InputError("argument " + std::to_string(row + 1) + ": " + error.what());
        }
    }
    return all;
}

}  // namespace pinscope::gui
