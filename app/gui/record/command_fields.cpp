#include "app/gui/record/command_fields.hpp"

#include <wordexp.h>

#include <QFileDialog>
#include <QPushButton>
#include <QRegularExpression>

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

bool take_variable(const std::string& word, Command& command) {
    static const QRegularExpression assignment("^[A-Za-z_]\\w*=");
    if (!assignment.match(qt(word)).hasMatch()) return false;
    command.environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    return true;
}

}  // namespace

CommandFields::CommandFields() {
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
    form.addRow("&Command", command);
    form.addRow(folder_label, place);
    form.addRow("&Environment", environment);
}

Command CommandFields::read() const {
    Command asked;
    for (const auto& word : shell_words(environment->text())) {
        if (!take_variable(word, asked))
            throw InputError("'" + word + "' in the environment is not NAME=value");
    }
    for (const auto& word : shell_words(command->text())) {
        if (!asked.arguments.empty() || !take_variable(word, asked)) asked.arguments.push_back(word);
    }
    if (asked.arguments.empty()) throw InputError("type a command, such as python train.py");
    const QString place = folder->text().replace(QRegularExpression("^~(?=/|$)"), QDir::homePath());
    if (!QFileInfo(place).isDir()) throw InputError("there is no folder '" + place.toStdString() + "'");
    asked.folder = std::filesystem::absolute(native_path(place));
    asked.own_process_group = true;
    return asked;
}

}  // namespace pinscope::gui
