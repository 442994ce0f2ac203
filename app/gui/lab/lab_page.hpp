#pragma once

#include <QLabel>
#include <QTimer>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"
#include "core/lab/diagnosis.hpp"

namespace pinscope::gui {

class LabControls;
class LabResults;

class LabPage : public Page {
public:
    /// The lab itself: this machine's GPUs, and the bundled sweep.
    LabPage();
    /// The runs of a file.
    explicit LabPage(std::vector<lab::Run> runs);

    [[nodiscard]] Results results() const override;
    [[nodiscard]] bool can_save() const override {
        return source() != nullptr && !source()->run.points.empty();
    }
    void save(const std::filesystem::path& path) override;
    bool show_unsaved() override;
    [[nodiscard]] bool is_busy() const override { return job_.is_running(); }

private:
    /// An entry of the device picker. A GPU's run gathers every sweep made on it.
    struct Source {
        QString name;
        std::optional<int> device{};
        lab::Run run{};
        bool is_unsaved = false;
    };

    void lay_out();
    void find_sources();
    void list_sources(int current);
    void show_source();
    void refresh();
    void run();
    void take(const lab::Message& message, const std::vector<lab::Case>& planned);
    [[nodiscard]] const Source* source() const;
    Source& current_source();

    std::vector<Source> sources_;
    QString why_no_run_;
    QString problem_;
    std::size_t done_ = 0;

    LabControls* controls_;
    QLabel* provenance_;
    QLabel* notes_;
    LabResults* results_;
    QTimer refresh_soon_;
    Job job_;
};

}  // namespace pinscope::gui
