#pragma once

#include "core/analysis/analysis.hpp"
#include "core/analysis/breakdown.hpp"
#include "core/analysis/timeline/search.hpp"
#include "core/base/progress.hpp"
#include "core/report/cards.hpp"

namespace pinscope::gui {

/// All that a recording's page shows. It is made off the window's thread, and never changes.
struct Exploration {
    std::shared_ptr<const analysis::Analysis> analysed;
    std::shared_ptr<const analysis::Timeline> timeline;
    std::shared_ptr<const analysis::Breakdown> whole_run;
    std::optional<analysis::Buffers> buffers;
    std::vector<report::Card> cards;

    [[nodiscard]] const analysis::RecordingAnalysis& recording() const { return *analysed->recording; }
    [[nodiscard]] const trace::Trace& trace() const { return recording().trace(); }
};

/// Of the document's recording.
std::shared_ptr<const Exploration> explore(const format::Document& document, const Progress& progress);

/// What is selected, with all that each view needs to show its part of it.
struct Focus {
    /// What was picked, which decides what the timeline marks.
    enum class Kind : std::uint8_t { nothing, line, buffer, kernel, gap };
    using Stacks = std::map<trace::Id<trace::Stack>, std::uint64_t>;

    Kind kind = Kind::nothing;
    trace::Id<trace::Site> site{};
    Stacks stacks{};                  ///< Each with how often it was seen.
    trace::Id<trace::Frame> frame{};  ///< Of those, a caller that was picked.
    std::optional<std::size_t> card{};
    trace::Id<analysis::HostBuffer> buffer{};
    std::optional<std::string> kernel{};
    std::shared_ptr<const analysis::GapRow> gap{};
    std::optional<analysis::TimelineItem> item{};
};

Focus focus_on_line(const Exploration& explored, trace::Id<trace::Site> site, Focus::Stacks stacks);
Focus focus_on_stack(const Exploration& explored, trace::Id<trace::Stack> stack);
Focus focus_on_card(const Exploration& explored, std::size_t card);
Focus focus_on_buffer(const Exploration& explored, trace::Id<analysis::HostBuffer> buffer);
Focus focus_on_kernel(const Exploration& explored, const analysis::KernelRow& row);
Focus focus_on_gap(const Exploration& explored, const analysis::GapRow& row);
Focus focus_on_item(const Exploration& explored, analysis::TimelineItem item);
/// What most of a part's time goes on. Nothing, if that is not known.
Focus focus_on_cause(const Exploration& explored, const analysis::Breakdown& figures, analysis::Part part);

/// "train.py:12", "buffer 3" or a kernel's name.
std::string name_of(const Exploration& explored, const Focus& focus);
/// Goes through the whole trace.
analysis::TimelineItems items_of(const Exploration& explored, const Focus& focus);

}  // namespace pinscope::gui
