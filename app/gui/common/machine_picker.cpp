#include "app/gui/common/machine_picker.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSettings>
#include <QToolButton>

#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"

namespace pinscope::gui {
namespace {

/// The command in front, for each host that has been picked. Nothing else of a login is kept.
QVariantMap remembered_machines() {
    return QSettings().value("machines").toMap();
}

QStringList known_hosts() {
    QStringList hosts;
    for (const auto& host : remote::configured_hosts()) hosts.append(qt(host));
    hosts.append(remembered_machines().keys());
    hosts.removeDuplicates();
    return hosts;
}

remote::Target remembered_target(const QString& host) {
    return {host.toStdString(), remembered_machines().value(host).toString().toStdString()};
}

}  // namespace

void MachineChoice::pick(remote::Target target) {
    target_ = std::move(target);
    ++picks_;
    gpus.reset();
    if (!target_.is_local()) {
        QVariantMap machines = remembered_machines();
        machines[qt(target_.host)] = qt(target_.via);
        QSettings().setValue("machines", machines);
    }
    emit changed();
}

MachinePicker::MachinePicker(MachineChoice& choice) : choice_(&choice) {
    hosts_->setObjectName("machine");
    hosts_->setAccessibleName("machine to run on");
    hosts_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* other = new QToolButton;
    other->setObjectName("other-machine");
    other->setText("…");
    other->setToolTip("Another machine, or a command such as srun to put in front");
    other->setAccessibleName("another machine");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(hosts_, 1);
    layout->addWidget(other);
    setFocusProxy(hosts_);
    list_machines();
    connect(choice_, &MachineChoice::changed, this, &MachinePicker::list_machines);
    connect(other, &QToolButton::clicked, this, &MachinePicker::ask_for_machine);
    connect(hosts_, &QComboBox::activated, this,
            [this] { choice_->pick(remembered_target(hosts_->currentData().toString())); });
}

void MachinePicker::list_machines() {
    hosts_->clear();
    hosts_->addItem("This machine", "");
    const QVariantMap commands = remembered_machines();
    for (const QString& host : known_hosts()) {
        const QString via = commands.value(host).toString();
        hosts_->addItem(via.isEmpty() ? host : host + ", via " + via, host);
    }
    hosts_->setCurrentIndex(hosts_->findData(qt(choice_->target().host)));
    hosts_->setToolTip(plain_tooltip("Runs on: " + hosts_->currentText()));
}

void MachinePicker::ask_for_machine() {
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Run on Another Machine");
    auto* host = new QComboBox;
    host->setObjectName("host");
    host->setEditable(true);
    host->addItems(known_hosts());
    host->setCurrentText(qt(choice_->target().host));
    host->lineEdit()->setPlaceholderText("user@gpu-server");
    auto* via = new QLineEdit(qt(choice_->target().via));
    via->setObjectName("via");
    via->setPlaceholderText("Nothing, or such as srun -G1");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(dialog);
    form->addRow("&Host", host);
    form->addRow("&Command in front", via);
    form->addRow(quiet_label("about",
                             "It logs in with your own ssh and its settings, and puts pinscope in your cache "
                             "there. Log in once from a terminal first, to accept the host's key."));
    form->addRow(buttons);
    dialog->setMinimumWidth(fontMetrics().averageCharWidth() * 66);
    host->setInsertPolicy(QComboBox::NoInsert);
    connect(host, &QComboBox::currentIndexChanged, via,
            [host, via] { via->setText(qt(remembered_target(host->currentText()).via)); });
    connect(buttons, &QDialogButtonBox::accepted, dialog, [dialog, via] {
        try {
            remote::split_words(via->text().toStdString());
            dialog->accept();
        } catch (const InputError& error) {
            show_error(dialog, "pinscope", error.what());
        }
    });
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    connect(dialog, &QDialog::accepted, this, [this, host, via] {
        choice_->pick({host->currentText().trimmed().toStdString(), via->text().trimmed().toStdString()});
    });
    dialog->open();
}

}  // namespace pinscope::gui
