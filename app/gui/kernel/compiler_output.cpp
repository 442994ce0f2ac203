#include "app/gui/kernel/compiler_output.hpp"

#include <QRegularExpression>
#include <QVBoxLayout>

#include "app/gui/common/code_view.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {

CompilerOutput::CompilerOutput(CodeView& code)
    : code_(&code),
      out_of_date_(notice_label("out-of-date")),
      faults_(notice_label("faults")),
      facts_(new OutlineView("compiled")) {
    messages_->setObjectName("messages");
    messages_->setAccessibleName("the compiler's messages");
    messages_->setFont(fixed_font(font()));
    messages_->setWordWrap(true);
    tabs_->setAccessibleName("the compiler's output");
    tabs_->addTab(messages_, "Messages");
    tabs_->addTab(facts_, "Registers and PTX");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    for (QWidget* widget : std::initializer_list<QWidget*>{out_of_date_, faults_, tabs_})
        layout->addWidget(widget);
    connect(messages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (item != nullptr) code_->go_to_line(item->data(Qt::UserRole).toInt());
    });
}

void CompilerOutput::show_messages(const QString& text, const std::string& file) {
    // NVRTC writes "name(12): error", and the assembler "line 12; error".
    const QRegularExpression place("(?:" + QRegularExpression::escape(qt(file)) + R"(\(|, line )(\d+)[);])");
    messages_->clear();
    std::map<int, QString> marks;
    int line = 0;
    for (const QString& message : text.split('\n', Qt::SkipEmptyParts)) {
        if (const auto match = place.match(message); match.hasMatch())
            marks.try_emplace(line = match.captured(1).toInt(), message);
        (new QListWidgetItem(message, messages_))->setData(Qt::UserRole, line);
    }
    code_->mark_lines(marks);
    if (!marks.empty()) code_->go_to_line(marks.begin()->first);
    if (!text.isEmpty()) tabs_->setCurrentWidget(messages_);
}

void CompilerOutput::show_facts(const std::vector<lab::KernelFacts>& kernels) {
    report::Outline outline;
    for (const auto& facts : kernels) {
        outline.heading(facts.summary());
        for (const auto& warning : facts.warnings) outline.say(warning, report::Tone::warning);
    }
    for (const auto& facts : kernels) outline.code(facts.ptx);
    if (kernels.empty()) outline.say("Press Compile.", report::Tone::aside);
    facts_->show_outline(outline);
    tabs_->setCurrentWidget(facts_);
}

void CompilerOutput::show_faults(const QStringList& faults) {
    show_notes(faults_, faults);
}

void CompilerOutput::mark_out_of_date(bool is_out_of_date) {
    set_or_hide(out_of_date_,
                is_out_of_date ? "Out of date: the code has changed since it was compiled." : "");
    facts_->setEnabled(!is_out_of_date);
}

}  // namespace pinscope::gui
