#pragma once

#include <QTableWidget>

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::gui {

/// Says what each of a kernel's arguments is, a row for each.
class ArgumentTable : public QTableWidget {
public:
    ArgumentTable();

    void set_arguments(const std::vector<lab::Argument>& arguments);
    /// Throws InputError, naming the row.
    [[nodiscard]] std::vector<lab::Argument> arguments() const;

    void add_argument(const lab::Argument& argument);
    /// The row that has the keyboard, or the last.
    void remove_argument();
};

}  // namespace pinscope::gui
