#pragma once

#include <QLabel>
#include <QTimer>

#include "app/gui/common/job.hpp"
#include "app/gui/common/machine_picker.hpp"
#include "app/gui/common/page.hpp"
#include "core/model/lab/diagnosis.hpp"

namespace pinscope::gui {

class LabControls;
class LabResults;

class LabPage : public Page {
public:
    enum class Kernels : std::uint8_t { built_in, own };

    /// The lab itself: the picked machine's GPUs and, for the built-in kernels, the bundled sweep.
    LabPage(Kernels kernels, MachineChoice& machine);
    /// The runs of a file.
    explicit LabPage(std::vector<lab::Run> runs, std::vector<std::string> files = {});

    [[nodiscard]] Results results() const override;
    [[nodiscard]] Reports reports() const override;
    [[nodiscard]] bool can_save() const override {
        return source() != nullptr && !source()->run.points.empty();
    }
    void save(const std::filesystem::path& path) override;
    bool show_unsaved() override;
    [[nodiscard]] bool is_busy() const override { return job_.is_running(); }

    /// Lists the run among the devices, and opens that point of it.
    void show_point(const QString& name, const lab::Run& run, const lab::Case& point, bool wants_trace);
    /// Shows the first GPU's map, or the bundled sweep's. A GPU that has no points yet is measured.
    void measure_everything();

protected:
    void showEvent(QShowEvent* /*event*/) override { follow_machine(); }
    /// Once it is known whether there is a GPU to run on.
    virtual void notice_machine(bool /*can_run*/) {}
    /// Throws InputError.
    [[nodiscard]] virtual lab::Plan plan_to_run();
    /// Each message of a run, once `run` holds it.
    virtual void notice(const lab::Message& /*message*/, const lab::Run& /*run*/) {}
    /// Why a run could not start.
    virtual void notice_problem(const QString& problem) { problem_ = "Cannot run: " + problem + '.'; }

    [[nodiscard]] LabControls& controls() const { return *controls_; }
    [[nodiscard]] QWidget& results_pane() const { return *results_pane_; }

private:
    /// An entry of the device picker. A GPU's run gathers every sweep made on it.
    struct Source {
        QString name;
        std::optional<int> device{};
        lab::Run run{};
        bool is_unsaved = false;
        remote::Target machine{};
    };

    void lay_out();
    /// Only while the page is in view, since looking at another machine may take a place in its queue.
    void follow_machine();
    void find_sources();
    void list_gpus(const lab::Diagnosis& found);
    [[nodiscard]] remote::Watch watch_for(const std::stop_token& stop);
    [[nodiscard]] bool can_run_on(const Source* listed) const {
        return listed != nullptr && listed->device && listed->machine == looked_at_ && has_found_;
    }
    void list_sources(int current);
    void show_source();
    void refresh();
    void run();
    void take(const lab::Message& message, const std::vector<lab::Case>& planned);
    [[nodiscard]] const Source* source() const;
    Source& current_source();
    [[nodiscard]] QStringList notes_on(const analysis::LabAnalysis& analysed) const;

    std::vector<std::string> files_;
    std::vector<Source> sources_;
    QString why_no_run_;
    QString problem_;
    QString status_;  ///< Of the way to another machine.
    MachineChoice* machine_ = nullptr;
    remote::Target looked_at_;
    int picks_seen_ = 0;
    std::size_t done_ = 0;
    std::size_t running_on_ = 0;        ///< Among the sources.
    std::function<void()> once_found_;  ///< What was asked for while the sources were being looked for.
    bool has_found_ = false;

    LabControls* controls_;
    QLabel* provenance_;
    QLabel* notes_;
    LabResults* results_;
    QWidget* results_pane_ = nullptr;
    Kernels kernels_ = Kernels::built_in;
    QTimer refresh_soon_;
    Job job_;
};

}  // namespace pinscope::gui
