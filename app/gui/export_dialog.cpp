#include "app/gui/export_dialog.hpp"

#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QMessageBox>
#include <QSettings>

#include "app/gui/common/files.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

/// A preview of more would take seconds to lay out.
constexpr std::size_t most_previewed_blocks = 120;

/// Null if it ends like none.
const report::Format* format_ending(const QString& path) {
    const auto found = std::ranges::find_if(report::formats(), [&](const report::Format& it) {
        return path.endsWith(qt(it.extension), Qt::CaseInsensitive);
    });
    return found != report::formats().end() ? &*found : nullptr;
}

void name_control(QWidget* control, const char* name) {
    control->setObjectName(name);
    control->setAccessibleName(name);
}

}  // namespace

ExportDialog::ExportDialog(std::vector<Page::Report> reports, const report::Tailoring& earlier,
                           QWidget* parent)
    : QDialog(parent),
      reports_(std::move(reports)),
      problem_(notice_label("problem")),
      preview_(new OutlineView("preview")) {
    setObjectName("export");
    setWindowTitle("Export Report");
    for (const auto& offered : reports_) scope_->addItem(offered.scope);
    for (const auto& offered : report::formats()) {
        if (offered.render_outline != nullptr || report().data)
            format_->addItem(qt(offered.name) + " (" + qt(offered.extension) + ')', qt(offered.name));
    }
    const auto& outline = report().outline;
    format_->setCurrentIndex(format_->findData("html"));
    if (const int last = format_->findData(QSettings().value("export-format")); last >= 0)
        format_->setCurrentIndex(last);
    const QDir folder(QSettings().value("export-folder").toString());
    file_->setText(
        (folder.exists() ? folder : QDir()).absoluteFilePath(qt(outline.file_stem) + qt(format().extension)));
    title_->setPlaceholderText(qt(outline.title));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton("Export", QDialogButtonBox::AcceptRole)->setObjectName("export-now");
    auto* browse = new QPushButton("&Browse…");
    browse->setAutoDefault(false);
    auto* target = new QHBoxLayout;
    auto* target_label = new QLabel("&Save as");
    target_label->setBuddy(file_);
    target->addWidget(target_label);
    target->addWidget(file_, 1);
    target->addWidget(browse);
    target->addWidget(buttons);
    preview_->setFrameShape(QFrame::StyledPanel);
    auto* layout = new QGridLayout(this);
    layout->addWidget(choices(), 0, 0);
    layout->addWidget(preview_, 0, 1);
    layout->addWidget(problem_, 1, 0, 1, 2);
    layout->addLayout(target, 2, 0, 1, 2);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(0, 1);
    title_->setText(qt(earlier.title));
    note_->setPlainText(qt(earlier.note));
    for (const auto& [section, box] : sections_)
        box->setChecked(!earlier.sections || earlier.sections->contains(section));
    resize(parent->size() * 0.92);

    refresh_soon_.setSingleShot(true);
    refresh_soon_.setInterval(250);
    connect(&refresh_soon_, &QTimer::timeout, this, &ExportDialog::refresh);
    connect(title_, &QLineEdit::textChanged, &refresh_soon_, qOverload<>(&QTimer::start));
    connect(note_, &QPlainTextEdit::textChanged, &refresh_soon_, qOverload<>(&QTimer::start));
    connect(scope_, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(format_, &QComboBox::currentIndexChanged, this, &ExportDialog::follow_format);
    connect(file_, &QLineEdit::textEdited, this, &ExportDialog::follow_name);
    connect(browse, &QPushButton::clicked, this, &ExportDialog::browse);
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    title_->setFocus();
    refresh();
}

QWidget* ExportDialog::choices() {
    auto* pane = new QWidget;
    pane->setFixedWidth(fontMetrics().averageCharWidth() * (reports_.size() > 1 ? 56 : 46));
    auto* form = new QFormLayout(pane);
    form->setContentsMargins(0, 0, 4, 0);
    form->setRowWrapPolicy(QFormLayout::WrapAllRows);
    name_control(scope_, "scope");
    name_control(format_, "format");
    name_control(title_, "title");
    name_control(note_, "note");
    name_control(file_, "file");
    note_->setTabChangesFocus(true);
    note_->setPlaceholderText("Your own words, under the title");
    note_->setFixedHeight(6 * fontMetrics().height());
    form->addRow("&Holds", scope_);
    form->setRowVisible(scope_, !report().scope.isEmpty());
    form->addRow("&Format", format_);
    form->addRow("&Title", title_);
    form->addRow("&Note", note_);
    std::set<report::Section> offered;
    for (const auto& each : reports_) offered.merge(each.outline.sections());
    if (!offered.empty()) form->addRow(new QLabel("Sections"));
    for (const auto section : offered) {
        const QString name = qt(report::name(section));
        QCheckBox* box = sections_[section] = new QCheckBox(name.front().toUpper() + name.mid(1));
        box->setObjectName(name + "-section");
        box->setChecked(true);
        connect(box, &QCheckBox::toggled, this, &ExportDialog::refresh);
        form->addRow(box);
    }
    return pane;
}

const report::Format& ExportDialog::format() const {
    return report::format_named(format_->currentData().toString().toStdString());
}

report::Tailoring ExportDialog::tailoring() const {
    std::set<report::Section> ticked;
    for (const auto& [section, box] : sections_) {
        if (box->isChecked()) ticked.insert(section);
    }
    return {title_->text().toStdString(), note_->toPlainText().toStdString(), ticked};
}

QString ExportDialog::path() const {
    QString typed = file_->text().trimmed();
    if (typed.startsWith("~/")) typed.replace(0, 1, QDir::homePath());
    return QFileInfo(format_ending(typed) != nullptr ? typed : typed + qt(format().extension))
        .absoluteFilePath();
}

std::function<std::string()> ExportDialog::renderer() const {
    return [chosen = report(), as = &format(), wanted = tailoring()] {
        return as->render_outline != nullptr ? report::render(*as, chosen.outline, wanted) : chosen.data(*as);
    };
}

void ExportDialog::browse() {
    const QString chosen = ask_for_new_file(
        this, "Export Report", {qt(format().name) + " (*" + qt(format().extension) + ')'}, path());
    if (chosen.isEmpty()) return;
    file_->setText(chosen);
    file_->setProperty("confirmed", chosen);
    follow_name();
}

void ExportDialog::follow_format() {
    if (const auto* ending = format_ending(file_->text()); ending != nullptr && ending != &format())
        file_->setText(file_->text().chopped(std::ssize(ending->extension)) + qt(format().extension));
    refresh();
}

void ExportDialog::follow_name() {
    const auto* ending = format_ending(file_->text().trimmed());
    if (const int offered = ending != nullptr ? format_->findData(qt(ending->name)) : -1; offered >= 0)
        format_->setCurrentIndex(offered);
    set_or_hide(problem_, ending != nullptr && ending != &format() ? objection() : "");
}

QString ExportDialog::objection() const {
    const QFileInfo file(path());
    if (file_->text().trimmed().isEmpty() || QFileInfo(file_->text().trimmed()).isDir())
        return "Give the file a name.";
    if (format_ending(path()) != &format())
        return "A lesson has no figures for programs to read. End the name with .html, .pdf, .md, .svg or "
               ".txt.";
    if (format().render_outline != nullptr && !sections_.empty() && tailoring().sections->empty())
        return "Tick at least one section.";
    return file.dir().exists() ? "" : "There is no folder " + file.path() + '.';
}

void ExportDialog::refresh() {
    const bool is_for_people = format().render_outline != nullptr;
    title_->setEnabled(is_for_people);
    note_->setEnabled(is_for_people);
    for (const auto& [section, box] : sections_) box->setEnabled(is_for_people);
    report::Outline shown;
    if (is_for_people) {
        shown = report::tailored(report().outline, tailoring());
        shown.blocks.insert(shown.blocks.begin(), report::Outline::Heading{shown.title, 1});
    } else {
        shown.say(
            "This format is for programs. It holds all the figures, and has no title, note or sections.");
    }
    if (shown.blocks.size() > most_previewed_blocks) {
        shown.blocks.erase(shown.blocks.begin() + most_previewed_blocks, shown.blocks.end());
        shown.say("The preview ends here, and the report goes on.", report::Tone::warning);
    }
    preview_->show_outline(shown);
}

void ExportDialog::accept() {
    set_or_hide(problem_, objection());
    if (!problem_->text().isEmpty()) return;
    if (QFileInfo::exists(path()) && file_->property("confirmed") != path()) {
        QMessageBox question(QMessageBox::Question, windowTitle(), path() + " exists. Replace it?",
                             QMessageBox::Yes | QMessageBox::No, this);
        question.setTextFormat(Qt::PlainText);
        if (question.exec() != QMessageBox::Yes) return;
    }
    QSettings().setValue("export-folder", QFileInfo(path()).path());
    QSettings().setValue("export-format", format_->currentData());
    QDialog::accept();
}

}  // namespace pinscope::gui
