#pragma once

#include <QTableWidget>

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::gui {

/// Says what each of a kernel's arguments is, a row for each.
class ArgumentTable : public QTableWidget {
    Q_OBJECT

public:
    /// The text of each cell, whether or not it makes sense.
    using Cells = QList<QStringList>;

    ArgumentTable();

    void set_arguments(const std::vector<lab::Argument>& arguments);
    /// Throws InputError, naming the row.
    [[nodiscard]] std::vector<lab::Argument> arguments() const;

    [[nodiscard]] Cells cells() const;
    void set_cells(const Cells& cells);

    void add_argument(const lab::Argument& argument);
    /// The row that has the keyboard, or the last.
    void remove_argument();

signals:
    void changed();

private:
    void add_row(const QStringList& texts);
    void match_roles();
};

}  // namespace pinscope::gui
