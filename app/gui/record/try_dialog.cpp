#include "app/gui/record/try_dialog.hpp"

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "core/boost/trial_report.hpp"
#include "core/remote/jobs.hpp"
#include "core/report/report.hpp"

namespace pinscope::gui {

void TryDialog::offer(QWidget* parent, const QString& command, const QString& folder,
                      const QString& environment) {
    auto* dialog = new TryDialog(parent);
    dialog->fields_.command->setText(command);
    dialog->fields_.folder->setText(folder);
    dialog->fields_.environment->setText(environment);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

TryDialog::TryDialog(QWidget* parent)
    : QDialog(parent),
      fields_(*parent->window()->findChild<MachineChoice*>()),
      warning_(plain_label("warning")),
      problem_(notice_label("problem")) {
    setObjectName("try");
    setWindowTitle("Try Boost");
    const std::initializer_list<std::pair<QWidget*, const char*>> names{
        {rounds_, "rounds"}, {predicts_, "predicts"}, {progress_, "progress"},
        {start_, "start"},   {save_, "save"},         {cancel_, "cancel"}};
    for (const auto& [widget, name] : names) widget->setObjectName(name);
    progress_->setAccessibleName("progress");
    rounds_->setRange(1, 99);
    rounds_->setValue(boost::TrialPlan().rounds);
    predicts_->setChecked(true);
    start_->setDefault(true);

    auto* form = new QFormLayout(form_);
    form->setContentsMargins(0, 0, 0, 0);
    fields_.add_to(*form);
    auto* choices = new QHBoxLayout;
    choices->addWidget(rounds_);
    choices->addWidget(predicts_, 1);
    auto* rounds_label = new QLabel("Rou&nds");
    rounds_label->setBuddy(rounds_);
    form->addRow(rounds_label, choices);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(progress_, 1);
    buttons->addStretch();
    for (QPushButton* button : {start_, save_, cancel_}) buttons->addWidget(button);
    result_->setFrameShape(QFrame::StyledPanel);
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{form_, warning_, problem_}) layout->addWidget(part);
    layout->addWidget(result_, 1);
    layout->addLayout(buttons);
    resize(QSize(860, 700).boundedTo(parent->window()->size()));

    report::Outline introduction;
    introduction.say(
        "Boost sends an unchanged program's large pageable copies through several threads and a small pinned "
        "ring. "
        "This measures what that gains, on the machine's GPU.");
    result_->show_outline(introduction);
    const auto warn = [this] { warning_->setText(qt(plan_for({}).warning())); };
    warn();
    connect(fields_.machine, &MachineChoice::changed, this, [this] { fields_.recall(); });
    connect(rounds_, &QSpinBox::valueChanged, this, warn);
    connect(predicts_, &QCheckBox::toggled, this, warn);
    connect(start_, &QPushButton::clicked, this, &TryDialog::start);
    connect(save_, &QPushButton::clicked, this, &TryDialog::save_report);
    connect(cancel_, &QPushButton::clicked, this, &TryDialog::reject);
    show_running(false);
}

boost::TrialPlan TryDialog::plan_for(Command command) const {
    return {.command = std::move(command), .rounds = rounds_->value(), .predicts = predicts_->isChecked()};
}

void TryDialog::start() {
    const auto show_problem = [this](const QString& problem) {
        set_or_hide(problem_, problem.isEmpty() ? "" : "Cannot try it: " + problem + '.');
    };
    boost::TrialPlan plan;
    try {
        plan = plan_for(fields_.read());
    } catch (const InputError& error) {
        return show_problem(error.what());
    }
    show_problem("");
    progress_->setRange(0, plan.runs());
    const auto show_progress = [this](int runs, const std::string& words) {
        job_.post([this, runs, words] {
            progress_->setValue(runs);
            progress_->setFormat(qt(words));
        });
    };
    job_.start(
        [this, plan, show_progress, target = fields_.machine->target()](const std::stop_token& stop) {
            const auto is_cancelled = [&] { return stop.stop_requested(); };
            const boost::Trial trial = remote::run_trial(
                target, {.tell = std::bind_front(show_progress, 0), .should_cancel = is_cancelled}, plan,
                {.progress = show_progress, .should_cancel = is_cancelled});
            job_.post([this, outline = boost::outline_of(trial)] {
                result_->show_outline(report_.emplace(outline));
            });
        },
        [this, show_problem](const QString& problem) {
            show_problem(problem);
            show_running(false);
        });
    show_running(true);
}

void TryDialog::reject() {
    job_.is_running() ? job_.cancel() : QDialog::reject();
}

void TryDialog::show_running(bool is_running) {
    form_->setEnabled(!is_running);
    start_->setEnabled(!is_running);
    save_->setEnabled(!is_running && report_);
    progress_->setVisible(is_running);
    cancel_->setText(is_running ? "Cancel" : "Close");
}

void TryDialog::save_report() {
    const QString path =
        ask_for_new_file(this, "Save Report", {"HTML (*.html)", "Markdown (*.md)", "Text (*.txt)"},
                         qt(report_->file_stem) + ".html");
    if (path.isEmpty()) return;
    try {
        const report::Format& format = report::format_for(path.toStdString());
        if (format.render_outline == nullptr) throw InputError("end its name with .html, .md or .txt");
        report::write(native_path(path), report::render(format, *report_, {}));
    } catch (const InputError& error) {
        show_error(this, "Cannot save the report", error.what());
    }
}

}  // namespace pinscope::gui
