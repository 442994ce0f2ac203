#pragma once

#include <QTabWidget>

#include "app/gui/lab/lab_page.hpp"

namespace pinscope::gui {

class KernelEditor;
class OutlineView;

/// The lab, with an editor in the place of the kernel picker.
class KernelPage : public LabPage {
public:
    explicit KernelPage(MachineChoice& machine);

    [[nodiscard]] bool is_busy() const override;
    /// Throws InputError.
    void open(const std::filesystem::path& path);

protected:
    void notice_machine(bool can_run) override;
    [[nodiscard]] lab::Plan plan_to_run() override;
    void notice(const lab::Message& message, const lab::Run& run) override;
    void notice_problem(const QString& problem) override;

private:
    void ask_to_save_setup();
    void mark_results();

    QTabWidget* tabs_ = new QTabWidget;
    KernelEditor* editor_;
    OutlineView* printed_;
    QLabel* out_of_date_;
    QStringList
        asked_for_;  ///< The fingerprints of the kernel that was last run, and that the results are of.
    QStringList measured_;
};

}  // namespace pinscope::gui
