#pragma once

#include <QWidget>

#include "app/gui/recording/exploration.hpp"

namespace pinscope::gui {

/// One of the views of a recording. It shows the page's range and selection, and asks the page to change
/// them.
class RecordingTab : public QWidget {
    Q_OBJECT

public:
    explicit RecordingTab(std::shared_ptr<const Exploration> explored)
        : explored_(std::move(explored)), figures_(explored_->whole_run) {}

    /// Otherwise its figures are always those of the whole run.
    [[nodiscard]] virtual bool follows_the_range() const { return true; }

    void show_figures(std::shared_ptr<const analysis::Breakdown> figures) {
        figures_ = std::move(figures);
        refill();
    }
    /// Without a signal.
    virtual void show_focus(const Focus& /*focus*/) {}
    virtual void filter(const QString& /*text*/) {}

signals:
    /// With `goes_there`, the timeline zooms to it, and does not only mark it.
    void picked(const pinscope::gui::Focus& focus, bool goes_there);
    void step_picked(std::size_t step);
    void lesson_requested(const std::string& name);

protected:
    virtual void refill() {}

    [[nodiscard]] const Exploration& explored() const { return *explored_; }
    [[nodiscard]] const analysis::RecordingAnalysis& recording() const { return explored_->recording(); }
    [[nodiscard]] const analysis::Breakdown& figures() const { return *figures_; }

private:
    std::shared_ptr<const Exploration> explored_;
    std::shared_ptr<const analysis::Breakdown> figures_;
};

using Explored = std::shared_ptr<const Exploration>;

RecordingTab* findings_tab(Explored explored);
RecordingTab* lines_tab(Explored explored);
RecordingTab* buffers_tab(Explored explored);
RecordingTab* kernels_tab(Explored explored);
RecordingTab* gaps_tab(Explored explored);
RecordingTab* steps_tab(Explored explored);
RecordingTab* charts_tab(Explored explored);
RecordingTab* totals_tab(Explored explored);

}  // namespace pinscope::gui
