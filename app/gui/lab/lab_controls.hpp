#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QVBoxLayout>
#include <set>

#include "core/model/lab/results.hpp"

namespace pinscope::gui {

class BaselinePicker;
class MachineChoice;
class ModePicker;

/// The pickers. They choose what is shown and, on a GPU, what Run measures.
class LabControls : public QWidget {
    Q_OBJECT

public:
    LabControls();

    /// Not for the runs of a file.
    void offer_machines(MachineChoice& choice);
    void set_sources(const QStringList& names, int current);
    [[nodiscard]] int source() const { return source_->currentIndex(); }

    /// Offers everything. With a reason why not, it takes the place of Run.
    void offer_everything(const QString& why_no_run);
    /// For a kernel of the user's, which has a mode for each buffer.
    void drop_kernel_pickers();
    /// Leaves the sizes alone if there are none.
    void pick(const std::vector<lab::Mode>& modes, const std::vector<Bytes>& sizes);
    void pick_kernel(const std::string& kernel);
    void pick_every_kernel() { every_kernel_->setChecked(true); }
    [[nodiscard]] BaselinePicker& baseline() const { return *baseline_; }
    /// Offers only what a stored run holds. `why_no_run` takes the place of Run.
    void offer_only(const lab::Run& run, const QString& why_no_run);

    /// The kernel on show, with the picked modes and sizes. Throws InputError if a size is mistyped.
    [[nodiscard]] lab::Plan picked() const;
    [[nodiscard]] bool wants_every_kernel() const { return every_kernel_->isChecked(); }

    void show_running(bool running);
    void show_progress(std::size_t done, std::size_t planned);

signals:
    void source_changed();
    void picks_changed();
    void run_clicked();
    void cancel_clicked();

private:
    struct Offer {
        QStringList kernels;
        std::set<lab::Mode> modes;
        QStringList download_modes;
        QStringList sizes;
    };
    QWidget* pickers();
    void offer(const Offer& choices, bool can_run);
    void describe_kernel();

    QVBoxLayout* picker_column_ = nullptr;
    QWidget* machines_ = nullptr;
    QComboBox* source_ = new QComboBox;
    QComboBox* kernel_ = new QComboBox;
    QLabel* summary_;
    ModePicker* modes_;
    BaselinePicker* baseline_;
    QComboBox* download_mode_ = new QComboBox;
    QComboBox* from_ = new QComboBox;
    QComboBox* to_ = new QComboBox;
    QCheckBox* every_kernel_ = new QCheckBox("Measure &every kernel");
    QPushButton* run_ = new QPushButton("&Run");
    QPushButton* cancel_ = new QPushButton("&Cancel");
    QProgressBar* progress_ = new QProgressBar;
    QLabel* why_no_run_;
    std::vector<Bytes> stored_sizes_;
    bool has_kernel_pickers_ = true;
};

}  // namespace pinscope::gui
