#include "app/gui/start/start_page.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QSettings>
#include <QShortcut>

#include "app/gui/common/files.hpp"
#include "app/gui/common/machine.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/path_player.hpp"
#include "core/base/install_paths.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/measuring_process.hpp"
#include "core/lesson/results.hpp"
#include "core/report/lab_pictures.hpp"

namespace pinscope::gui {
namespace {

constexpr const char* first_lesson = "basics";

void add_file(QListWidget& list, const QString& title, const QString& path) {
    auto* item = new QListWidgetItem(title, &list);
    item->setData(Qt::UserRole, path);
    item->setToolTip(plain_tooltip(path));
}

void show_diagnosis(QWidget* parent, const lab::Diagnosis& diagnosis) {
    report::Outline outline;
    constexpr std::array statuses{"ok", "warning", "failed"};
    for (const auto& check : diagnosis.checks) {
        outline.heading(check.id + ": " + statuses.at(static_cast<std::size_t>(check.status)), 3);
        outline.say(check.text,
                    check.status == lab::Check::Status::ok ? report::Tone::plain : report::Tone::warning);
    }
    outline.say("`pinscope doctor` prints the same.", report::Tone::aside);
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("This Machine");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* checks = new OutlineView("doctor");
    checks->show_outline(outline);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(checks);
    layout->addWidget(buttons);
    dialog->resize(QSize(44, 28) * parent->fontMetrics().height());
    dialog->open();
}

}  // namespace

StartPage::StartPage()
    : machine_(quiet_label("machine", "Looking for a GPU…")),
      picture_caption_(quiet_label("picture-caption")),
      picture_(new PathPlayer) {
    QLabel* title = headline_label("title", 1.6);
    title->setText("How does data get between host and GPU, what does it cost, and how do you fix it?");
    auto* lower = new QHBoxLayout;
    lower->addWidget(stacked({picture_caption_, picture_}, picture_), 1);
    lower->addWidget(file_lists());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 12, 16, 8);
    layout->setSpacing(10);
    layout->addWidget(title);
    layout->addLayout(ways_in());
    layout->addLayout(lower, 1);
    layout->addLayout(machine_row());
    look_at_the_machine();
}

QLayout* StartPage::ways_in() {
    auto* row = new QHBoxLayout;
    const auto add = [&](const char* name, const char* title, const char* description, const auto& action) {
        auto* button = new QCommandLinkButton(title, description);
        button->setObjectName(name);
        button->setAutoDefault(true);
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        button->setSizePolicy(policy);
        button->setStyleSheet(
            "QCommandLinkButton { border: 1px solid palette(mid); border-radius: 6px; background: "
            "palette(base); }"
            "QCommandLinkButton:hover, QCommandLinkButton:focus { border: 2px solid palette(highlight); }");
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button, 1);
        return button;
    };
    setFocusProxy(add("learn", "&Learn", "Pageable, pinned and mapped memory, from the beginning.",
                      [this] { emit lesson_requested(first_lesson); }));
    measure_ = add("measure", "&Measure this GPU", "See which kind wins, for each kernel and size.",
                   &StartPage::measure_clicked);
    add("record", "&Record my program", "Find the line that loses the time, and its fix.",
        &StartPage::record_clicked);
    add("open", "&Open a trace", "From pinscope, PyTorch, JAX, TensorFlow, Nsight Systems or nvprof.",
        &StartPage::open_clicked);
    return row;
}

QWidget* StartPage::file_lists() {
    auto* examples = new QListWidget;
    for (const auto& [title, file] : {std::pair("A slow CuPy program", "examples/denoise-1.pinscope"),
                                      {"The same, with one fix", "examples/denoise-2.pinscope"},
                                      {"The same, with both", "examples/denoise-3.pinscope"}})
        add_file(*examples, title, qt_path(data_path(file)));
    for (const auto& [list, name] : {std::pair(examples, "examples"), {recent_, "recent-files"}}) {
        list->setObjectName(name);
        list->setAccessibleName(QString(name).replace('-', ' '));
        list->setSpacing(2);
        list->setTextElideMode(Qt::ElideMiddle);
        list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        const auto open = [this](const QListWidgetItem* item) {
            if (item != nullptr && item->data(Qt::UserRole).isValid())
                emit open_requested({item->data(Qt::UserRole).toString()});
        };
        connect(list, &QListWidget::itemClicked, this, open);
        auto* enter = new QShortcut(list);
        enter->setKeys({Qt::Key_Return, Qt::Key_Enter});
        enter->setContext(Qt::WidgetShortcut);
        connect(enter, &QShortcut::activated, this, [open, chosen = list] { open(chosen->currentItem()); });
    }
    examples->setFixedHeight((examples->sizeHintForRow(0) + 4) * examples->count() + 8);
    QWidget* lists =
        stacked({caption_label("Examples"), examples, caption_label("Recent files"), recent_}, recent_);
    lists->setFixedWidth(fontMetrics().averageCharWidth() * 34);
    return lists;
}

QLayout* StartPage::machine_row() {
    details_ = new QPushButton("&Details…");
    details_->setObjectName("details");
    details_->setAccessibleName("details on this machine");
    connect(details_, &QPushButton::clicked, this, &StartPage::ask_the_doctor);
    auto* row = new QHBoxLayout;
    row->addWidget(machine_, 1);
    row->addWidget(details_);
    return row;
}

void StartPage::list_recent_files() {
    recent_->clear();
    for (const QString& path : QSettings().value("recent").toStringList()) {
        if (QFileInfo::exists(path)) add_file(*recent_, QFileInfo(path).fileName(), path);
    }
    if (recent_->count() == 0) (new QListWidgetItem("None yet", recent_))->setFlags(Qt::NoItemFlags);
}

void StartPage::look_at_the_machine() {
    details_->setEnabled(false);
    const auto work = [this](const std::stop_token& stop) {
        job_.post([this, found = sweep::find_gpus([&] { return stop.stop_requested(); })] {
            machine_->setText(machine_line(found));
            if (found.first_failure() != nullptr)
                measure_->setDescription("With no GPU here, explore a sweep that was recorded on one.");
        });
        const auto recorded = data_path("lessons") / first_lesson / "recorded" / lesson::machine_file;
        job_.post([this, lab = analysis::analyse(format::load({recorded}).runs.at(0))] {
            picture_caption_->setText(
                qt("One job, in three kinds of memory. Recorded on an " + lab.start.machine.gpu + '.'));
            picture_->show_path(report::race_of(lab.rows, report::Remark::what_it_is));
        });
    };
    job_.start(work, [this](const QString& problem) {
        if (!problem.isEmpty()) picture_caption_->setText(problem);
        details_->setEnabled(true);
    });
}

void StartPage::ask_the_doctor() {
    details_->setEnabled(false);
    job_.start(
        [this](const std::stop_token& /*stop*/) {
            job_.post([this, found = sweep::diagnose()] { show_diagnosis(this, found); });
        },
        [this](const QString& /*problem*/) { details_->setEnabled(true); });
}

}  // namespace pinscope::gui
