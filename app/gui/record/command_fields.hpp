#pragma once

#include <QFormLayout>
#include <QLineEdit>

#include "core/base/child_process.hpp"

namespace pinscope::gui {

/// The fields that say what program to run, and where. They belong to the form that they are added to.
struct CommandFields {
    CommandFields();

    void add_to(QFormLayout& form) const;
    /// In a process group of its own. Throws InputError.
    [[nodiscard]] Command read() const;

    QLineEdit* command = new QLineEdit;
    QLineEdit* folder = new QLineEdit;
    QLineEdit* environment = new QLineEdit;
};

}  // namespace pinscope::gui
