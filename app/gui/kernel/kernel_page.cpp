#include "app/gui/kernel/kernel_page.hpp"

#include <QBoxLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/kernel/kernel_editor.hpp"
#include "app/gui/lab/lab_controls.hpp"
#include "core/base/error.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::gui {

KernelPage::KernelPage(MachineChoice& machine)
    : LabPage(Kernels::own, machine),
      editor_(new KernelEditor(machine)),
      printed_(new OutlineView("printed")),
      out_of_date_(notice_label("results-out-of-date")) {
    tabs_->setAccessibleName("the kernel and its results");
    qobject_cast<QBoxLayout*>(results_pane().layout())->insertWidget(0, out_of_date_);
    tabs_->setObjectName("kernel-views");
    delete layout()->replaceWidget(&results_pane(), tabs_);
    tabs_->addTab(editor_, "Kernel");
    setFocusProxy(tabs_);
    results_pane().layout()->setContentsMargins(6, 2, 6, 0);
    tabs_->addTab(&results_pane(), "Results");
    tabs_->addTab(printed_, "What it printed");
    printed_->show_outline({.blocks = {report::Outline::Paragraph{
                                "What the kernel prints with printf appears here after a run."}}});
    connect(editor_, &KernelEditor::sweep_loaded, &controls(), &LabControls::pick);
    connect(editor_, &KernelEditor::changed, this, &KernelPage::mark_results);
    connect(editor_, &KernelEditor::save_clicked, this, &KernelPage::ask_to_save_setup);
}

bool KernelPage::is_busy() const {
    return LabPage::is_busy() || editor_->is_busy();
}

void KernelPage::open(const std::filesystem::path& path) {
    editor_->open(path);
    tabs_->setCurrentWidget(editor_);
}

void KernelPage::notice_machine(bool can_run) {
    for (const int tab : {1, 2}) tabs_->setTabVisible(tab, can_run);
}

void KernelPage::mark_results() {
    const bool is_out_of_date = !measured_.isEmpty() && measured_ != editor_->fingerprint();
    set_or_hide(out_of_date_, is_out_of_date ? "Out of date: the kernel has changed since this run." : "");
    tabs_->setTabText(1, is_out_of_date ? "Results (out of date)" : "Results");
}

lab::Plan KernelPage::plan_to_run() {
    asked_for_ = editor_->fingerprint();
    editor_->remember();
    editor_->show_messages({});
    const lab::Plan picks = controls().picked();
    const lab::OwnKernel kernel = editor_->setup().kernel;
    if (const auto left_out = lab::left_out_of(kernel, picks.modes))
        editor_->show_messages(qt(*left_out + '.'));
    return lab::plan_for(kernel, picks.modes, picks.sizes);
}

void KernelPage::notice(const lab::Message& message, const lab::Run& run) {
    if (std::holds_alternative<lab::KernelFacts>(message)) {
        editor_->show_run_of(measured_ = asked_for_, run.kernels);
        mark_results();
        tabs_->setCurrentWidget(&results_pane());
    }
    if (const auto* note = std::get_if<lab::Note>(&message);
        note != nullptr && note->text.starts_with(lab::compiler_says))
        editor_->show_messages(qt(note->text));
    if (!std::holds_alternative<lab::RunEnd>(message)) return;
    report::Outline outline;
    report::add_printed(outline, analysis::analyse(run).rows);
    tabs_->setTabText(2, outline.blocks.empty() ? "What it printed" : "What it printed ●");
    if (outline.blocks.empty()) outline.say("The kernel printed nothing.");
    printed_->show_outline(outline);
}

void KernelPage::notice_problem(const QString& problem) {
    editor_->show_messages(problem);
    tabs_->setCurrentWidget(editor_);
}

void KernelPage::ask_to_save_setup() {
    try {
        own::Setup setup = editor_->setup();
        const lab::Plan picks = controls().picked();
        setup.modes = picks.modes;
        setup.sizes = picks.sizes;
        const QString path = ask_for_new_file(this, "Save Set-up", {"Set-ups (*.json)"});
        if (!path.isEmpty()) own::save_setup(native_path(path), setup);
    } catch (const Error& error) {
        notice_problem(QString("Cannot save: ") + error.what() + '.');
    }
}

}  // namespace pinscope::gui
