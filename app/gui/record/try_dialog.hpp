#pragma once

#include <QCheckBox>
#include <QDialog>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>

#include "app/gui/common/job.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/record/command_fields.hpp"
#include "core/boost/trial.hpp"

namespace pinscope::gui {

/// Runs a program plain and boosted, as `pinscope try` does. Nothing runs until the user has seen the
/// command, which may come from somebody else's file.
class TryDialog : public QDialog {
public:
    /// Opens one, which deletes itself.
    static void offer(QWidget* parent, const QString& command, const QString& folder,
                      const QString& environment = {});

    /// While it runs, this only cancels.
    void reject() override;

private:
    explicit TryDialog(QWidget* parent);

    [[nodiscard]] boost::TrialPlan plan_for(Command command) const;
    void start();
    void show_running(bool is_running);
    void save_report();

    CommandFields fields_;
    QWidget* form_ = new QWidget;
    QSpinBox* rounds_ = new QSpinBox;
    QCheckBox* predicts_ = new QCheckBox("Record it first, to &predict what editing the code would save");
    QLabel* warning_;
    QLabel* problem_;
    QProgressBar* progress_ = new QProgressBar;
    OutlineView* result_ = new OutlineView("trial");
    QPushButton* start_ = new QPushButton("&Start");
    QPushButton* save_ = new QPushButton("Save &Report…");
    QPushButton* cancel_ = new QPushButton;
    std::optional<report::Outline> report_;
    Job job_;
};

}  // namespace pinscope::gui
