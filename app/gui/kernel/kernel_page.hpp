#pragma once

#include <QTabWidget>

#include "app/gui/lab/lab_page.hpp"

namespace pinscope::gui {

class KernelEditor;
class OutlineView;

/// The lab, with an editor in the place of the kernel picker.
class KernelPage : public LabPage {
public:
    KernelPage();

    [[nodiscard]] bool is_busy() const override;
    /// Throws InputError.
    void open(const std::filesystem::path& path);

protected:
    [[nodiscard]] lab::Plan plan_to_run() const override;
    void notice(const lab::Message& message, const lab::Run& run) override;
    void notice_problem(const QString& problem) override;

private:
    void ask_to_save_setup();

    QTabWidget* tabs_ = new QTabWidget;
    KernelEditor* editor_;
    OutlineView* printed_;
};

}  // namespace pinscope::gui
