#include "app/gui/record/command_fields.hpp"

#include <wordexp.h>

#include <QFileDialog>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>
#include <QUrl>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"

namespace pinscope::gui {
namespace {

/// As a shell would split them, with ~ and $NAME filled in, and no command run.
std::vector<std::string> shell_words(const QString& text) {
    wordexp_t found{};
    if (wordexp(QFile::encodeName(text).constData(), &found, WRDE_NOCMD) != 0) {
        throw InputError("'" + text.toStdString() +
                         "' has an open quote, or needs a shell: write it as sh -c '...'");
    }
    std::vector<std::string> words(found.we_wordv, found.we_wordv + found.we_wordc);
    wordfree(&found);
    return words;
}

QString settings_of(const remote::Target& target) {
    return target.is_local() ? "record/" : "record-on/" + QUrl::toPercentEncoding(qt(target.host)) + '/';
}

bool take_variable(const std::string& word, Command& command) {
    static const QRegularExpression assignment("^[A-Za-z_]\\w*=");
    if (!assignment.match(qt(word)).hasMatch()) return false;
    command.environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    return true;
}

}  // namespace

QString last_folder_on(const remote::Target& target) {
    return QSettings()
        .value(settings_of(target) + "folder", target.is_local() ? QDir::currentPath() : "")
        .toString();
}

CommandFields::CommandFields(MachineChoice& choice) : machine(&choice) {
    command->setObjectName("command");
    folder->setObjectName("folder");
    environment->setObjectName("environment");
    command->setPlaceholderText("python train.py --epochs 1");
    environment->setPlaceholderText("NAME=value OTHER='two words'");
    environment->setToolTip("Added to the window's own. It is never stored.");
}

void CommandFields::add_to(QFormLayout& form) const {
    auto* browse = new QPushButton("&Browse…");
    browse->setAutoDefault(false);
    QObject::connect(browse, &QPushButton::clicked, folder, [field = folder] {
        const QString chosen = QFileDialog::getExistingDirectory(field, "Folder", field->text());
        if (!chosen.isEmpty()) field->setText(chosen);
    });
    auto* place = new QHBoxLayout;
    place->addWidget(folder);
    place->addWidget(browse);
    auto* folder_label = new QLabel("F&older");
    folder_label->setBuddy(folder);
    const auto follow_machine = [browse, field = folder, choice = machine] {
        const bool is_local = choice->target().is_local();
        browse->setVisible(is_local);
        field->setPlaceholderText(
            is_local ? "" : qt("On " + choice->target().host + "; by default, your home there"));
    };
    QObject::connect(machine, &MachineChoice::changed, browse, follow_machine);
    form.addRow("&Machine", new MachinePicker(*machine));
    form.addRow("&Command", command);
    form.addRow(folder_label, place);
    form.addRow("&Environment", environment);
    follow_machine();
}

void CommandFields::remember() const {
    QSettings().setValue(settings_of(machine->target()) + "command", command->text());
    QSettings().setValue(settings_of(machine->target()) + "folder", folder->text());
}

void CommandFields::recall() const {
    const remote::Target& target = machine->target();
    command->setText(QSettings().value(settings_of(target) + "command", command->text()).toString());
    folder->setText(last_folder_on(target));
}

Command CommandFields::read() const {
    const bool is_local = machine->target().is_local();
    // This machine's variables and files say nothing of another's.
    const auto words_of = [&](const QString& text) {
        return is_local ? shell_words(text) : remote::split_words(text.toStdString());
    };
    Command asked;
    for (const auto& word : words_of(environment->text())) {
        if (!take_variable(word, asked))
            throw InputError("'" + word + "' in the environment is not NAME=value");
    }
    for (const auto& word : words_of(command->text())) {
        if (!asked.arguments.empty() || !take_variable(word, asked)) asked.arguments.push_back(word);
    }
    if (asked.arguments.empty()) throw InputError("type a command, such as python train.py");
    if (!is_local) {
        asked.folder = folder->text().isEmpty() ? "~" : native_path(folder->text());
        return asked;
    }
    const QString place = folder->text().replace(QRegularExpression("^~(?=/|$)"), QDir::homePath());
    if (!QFileInfo(place).isDir()) throw InputError("there is no folder '" + place.toStdString() + "'");
    asked.folder = std::filesystem::absolute(native_path(place));
    asked.own_process_group = true;
    return asked;
}

}  // namespace pinscope::gui
