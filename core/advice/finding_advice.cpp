#include "core/advice/finding_advice.hpp"

#include "core/advice/frames.hpp"
#include "core/analysis/findings/copy_usage.hpp"

namespace pinscope::advice {
namespace {

/// The copies across the link that its lines made, or that used its buffers.
std::vector<std::uint32_t> copies_round(const analysis::Subject& subject, const analysis::Finding& finding) {
    std::set sites(finding.related_sites.begin(), finding.related_sites.end());
    sites.insert(finding.site);
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < subject.copies.size(); ++row) {
        const analysis::CopyFacts& facts = subject.copies[row];
        const bool uses_its_buffer = finding.allocation_site && finding.allocation_site == finding.site &&
                                     subject.site_of(facts.block) == finding.allocation_site;
        if (analysis::crosses_link(subject.trace().copies[row]) &&
            (sites.contains(facts.site) || uses_its_buffer))
            rows.push_back(row);
    }
    return rows;
}

struct Traffic {
    std::size_t count = 0;
    Bytes bytes;

    /// Such as the tables that a library uploads once, at a line that downloads in every step.
    [[nodiscard]] bool is_slight_beside(Traffic other) const {
        constexpr std::uint64_t slight_part = 20;
        return count > 0 && count < analysis::fewest_in_a_loop && bytes * slight_part < other.bytes;
    }
};

Traffic traffic_of(const trace::Trace& trace, std::span<const std::uint32_t> rows, auto field, auto value) {
    Traffic sum;
    for (const std::uint32_t row : rows) {
        if (trace.copies[row].*field == value) sum = {sum.count + 1, sum.bytes + trace.copies[row].bytes};
    }
    return sum;
}

/// Only a trace with no text for the line falls back on the names of its ranges.
std::vector<std::string_view> ranges_to_go_by(const trace::Trace& trace, trace::Id<trace::Site> site) {
    if (site && !trace.code.source_at(trace.code.sites[site]).empty()) return {};
    std::set<trace::TextId> ids;
    for (const trace::Range& range : trace.ranges) ids.insert(range.name);
    std::vector<std::string_view> names;
    names.reserve(ids.size());
    for (const auto id : ids) names.push_back(trace.text(id));
    return names;
}

Situation situation_of(const analysis::Subject& subject, const analysis::Finding& finding, bool is_own_call) {
    const trace::Trace& trace = subject.trace();
    const auto rows = copies_round(subject, finding);
    Situation situation{.topic = finding.id,
                        .framework = finding.framework,
                        .stacks = finding.other_stacks,
                        .ranges = ranges_to_go_by(trace, finding.site)};
    if (finding.stack) situation.stacks.push_back(finding.stack);

    // A finding about buffers has no copies of its own. With none round it either, both directions are open.
    analysis::CopyUsage usage = finding.usage;
    if (!usage.uploads && !usage.downloads) {
        usage = rows.empty() ? analysis::CopyUsage{.uploads = true, .downloads = true, .blocks = true}
                             : analysis::usage_of(subject, rows);
        std::map<trace::Id<trace::Stack>, std::size_t> stacks;
        for (const std::uint32_t row : rows) ++stacks[subject.copies[row].stack];
        if (const auto usual = analysis::most_usual(stacks)) situation.stacks.push_back(usual);
    }
    situation.call = trace.text(usage.call);
    const auto up = traffic_of(trace, rows, &trace::Copy::direction, trace::Direction::h2d);
    const auto down = traffic_of(trace, rows, &trace::Copy::direction, trace::Direction::d2h);
    const auto pageable = traffic_of(trace, rows, &trace::Copy::host_kind, trace::HostKind::pageable);
    const bool has_both = usage.uploads && usage.downloads;
    for (const auto& [fact, holds] :
         {std::pair(Fact::upload, usage.uploads && !(has_both && up.is_slight_beside(down))),
          {Fact::download, usage.downloads && !(has_both && down.is_slight_beside(up))},
          {Fact::blocks, usage.blocks},
          {Fact::pageable, pageable.bytes * 2 > up.bytes + down.bytes},
          {Fact::goes_back_up, usage.goes_back_up},
          {Fact::same_source, usage.repeats_source},
          {Fact::own_call, is_own_call}}) {
        if (holds) situation.facts.insert(fact);
    }
    return situation;
}

}  // namespace

std::vector<Fix> fixes_for(const trace::Code& code, Situation situation) {
    if (auto own = choose(code, situation); !own.empty()) return own;
    situation.framework = trace::Framework::cpp;
    return choose(code, situation);
}

FindingAdvice advice_for(const analysis::Subject& subject, const analysis::Finding& finding) {
    const trace::Code& code = subject.trace().code;
    const auto frame = library_frame(code, finding.stack);
    return {frame, fixes_for(code, situation_of(subject, finding, !frame))};
}

}  // namespace pinscope::advice
