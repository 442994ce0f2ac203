#pragma once

#include <QComboBox>
#include <optional>

#include "core/model/lab/diagnosis.hpp"
#include "core/remote/target.hpp"

namespace pinscope::gui {

/// The machine on which every page of a window runs things. It starts as this one, so that nothing logs in or
/// joins a queue unasked.
class MachineChoice : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    [[nodiscard]] const remote::Target& target() const { return target_; }
    /// Grows with every pick. To pick a machine again is to try it again.
    [[nodiscard]] int picks() const { return picks_; }
    void pick(remote::Target target);

    /// What a page has found on another machine since it was picked, which spares the others a login.
    std::optional<lab::Diagnosis> gpus;

signals:
    void changed();

private:
    remote::Target target_;
    int picks_ = 0;
};

/// Offers this machine, the hosts of ~/.ssh/config, and any other.
class MachinePicker : public QWidget {
public:
    explicit MachinePicker(MachineChoice& choice);

private:
    void list_machines();
    void ask_for_machine();

    MachineChoice* choice_;
    QComboBox* hosts_ = new QComboBox;
};

}  // namespace pinscope::gui
