#pragma once

#include <QLabel>
#include <QListWidget>
#include <QTabWidget>

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::gui {

class CodeView;
class OutlineView;

/// What the compiler said of the code in an editor, and whether that still holds.
class CompilerOutput : public QWidget {
public:
    explicit CompilerOutput(CodeView& code);

    /// Marks the lines of that file which they name.
    void show_messages(const QString& text, const std::string& file);
    void show_facts(const std::vector<lab::KernelFacts>& kernels);
    /// What is wrong with the call. They stay in view on either tab.
    void show_faults(const QStringList& faults);
    void mark_out_of_date(bool is_out_of_date);

private:
    CodeView* code_;
    QLabel* out_of_date_;
    QLabel* faults_;
    QTabWidget* tabs_ = new QTabWidget;
    QListWidget* messages_ = new QListWidget;
    OutlineView* facts_;
};

}  // namespace pinscope::gui
