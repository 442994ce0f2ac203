#pragma once

#include <QComboBox>

#include "app/gui/common/latest_job.hpp"
#include "app/gui/common/page.hpp"

namespace pinscope::gui {

class OutlineView;

/// Two recordings or two lab runs, each picked from what is open or from a file.
class ComparisonPage : public Page {
public:
    struct Source {
        QString name;
        Results results;  ///< Empty until its files have been read.
        bool is_a_recording = false;
        QString origin{};
        std::vector<std::string> files{};
    };

    static Source source_in(const QStringList& paths, bool is_a_recording);

    /// `open` lists what is open at the time.
    ComparisonPage(Source before, Source after, std::function<std::vector<Source>()> open);

    [[nodiscard]] Reports reports() const override;
    [[nodiscard]] QString title() const override;
    [[nodiscard]] bool is_busy() const override { return comparing_.is_running(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void add_source(Source source);
    void list_sources();
    void pick(std::size_t side);
    void compare();
    void say(const QString& words, report::Tone tone);

    std::function<std::vector<Source>()> open_;
    std::vector<Source> sources_;
    std::array<std::size_t, 2> picked_{};
    std::array<QComboBox*, 2> pickers_{new QComboBox, new QComboBox};
    OutlineView* view_;
    std::shared_ptr<const analysis::Comparison> comparison_;
    LatestJob comparing_{[this](const QString& problem) { say(problem, report::Tone::warning); }};
};

}  // namespace pinscope::gui
