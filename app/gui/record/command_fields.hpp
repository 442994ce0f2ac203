#pragma once

#include <QFormLayout>
#include <QLineEdit>

#include "app/gui/common/machine_picker.hpp"
#include "core/base/child_process.hpp"

namespace pinscope::gui {

/// Where a program was last recorded on that machine.
QString last_folder_on(const remote::Target& target);

/// The fields that say what program to run, and where. They belong to the form that they are added to.
struct CommandFields {
    explicit CommandFields(MachineChoice& choice);

    void add_to(QFormLayout& form) const;
    /// In a process group of its own. Throws InputError.
    [[nodiscard]] Command read() const;

    /// The last command and folder of each machine.
    void remember() const;
    void recall() const;

    MachineChoice* machine;
    QLineEdit* command = new QLineEdit;
    QLineEdit* folder = new QLineEdit;
    QLineEdit* environment = new QLineEdit;
};

}  // namespace pinscope::gui
