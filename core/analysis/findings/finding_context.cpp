#include "core/analysis/findings/finding_context.hpp"

#include <set>

#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;
using trace::Id;

/// A finding may span thousands of lines.
constexpr std::size_t most_other_stacks = 7;

}  // namespace

bool is_sizeable_and_unused(const FindingContext& context, Id<trace::HostBlock> block) {
    return context.trace.blocks[block].bytes >= 1_MiB && context.ledger.used[block.index] == 0_B &&
           context.subject.site_of(block);
}

FindingContext::FindingContext(const Subject& studied, const Schedule& timed,
                               const std::optional<TimeBudget>& budget, const Ledger& locked)
    : subject(studied),
      schedule(timed),
      trace(studied.trace()),
      ledger(locked),
      explained_(trace.copies.size()),
      working_time_(working_time(trace, subject.work)),
      // Setting up, such as moving a model to the GPU, is its own short stretch, and is nothing in a long
      // run.
      least_saving_(std::clamp<Nanos>(working_time_ / 1000, 1ms, 10ms)),
      savings_(studied, timed, budget),
      is_paced_(budget && budget->is_paced()),
      has_pytorch_ranges_(
          std::ranges::any_of(trace.texts, [](const std::string& it) { return it.starts_with("aten::"); })) {}

std::vector<std::uint32_t> FindingContext::open_copies(const CopyTest& test) const {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < trace.copies.size(); ++row) {
        const trace::Copy& copy = trace.copies[row];
        if (is_open(row) && crosses_link(copy) && copy.is_sized && test(copy, subject.copies[row]))
            rows.push_back(row);
    }
    return rows;
}

std::vector<CopyGroup> FindingContext::by_site(const std::vector<std::uint32_t>& rows) const {
    // With no line, the direction is all that tells causes apart.
    const std::size_t sites = trace.code.sites.size();
    std::vector<CopyGroup> groups(sites + static_cast<std::size_t>(trace::Direction::last) + 1);
    for (const std::uint32_t row : rows) {
        const auto site = subject.copies[row].site;
        CopyGroup& group =
            groups[site ? site.index : sites + static_cast<std::size_t>(trace.copies[row].direction)];
        group.site = site;
        group.rows.push_back(row);
    }
    std::erase_if(groups, [](const CopyGroup& group) { return group.rows.empty(); });
    return groups;
}

GroupSums FindingContext::sums(const CopyGroup& group) const {
    GroupSums sum{.count = group.rows.size()};
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = trace.copies[row];
        sum.bytes += copy.bytes;
        sum.largest = std::max(sum.largest, copy.bytes);
        sum.device_time += copy.span.duration();
        sum.held += subject.copies[row].split;
        ++(copy.direction == trace::Direction::h2d ? sum.copies.uploads : sum.copies.downloads);
    }
    return sum;
}

Id<trace::Site> FindingContext::main_site(const std::vector<std::uint32_t>& rows) const {
    std::map<Id<trace::Site>, Bytes> moved;
    for (const std::uint32_t row : rows) moved[subject.copies[row].site] += trace.copies[row].bytes;
    if (moved.size() > 1) moved.erase(Id<trace::Site>{});
    const Bytes most = moved[most_usual(moved)];
    const auto first = std::ranges::find_if(rows, [&](std::uint32_t row) {
        const auto line = moved.find(subject.copies[row].site);
        return line != moved.end() && line->second * 2 >= most;
    });
    return first != rows.end() ? subject.copies[*first].site : Id<trace::Site>{};
}

const Staging* FindingContext::staging_of(std::uint32_t row) const {
    const auto staging = std::ranges::lower_bound(schedule.staging, row, {}, &Staging::copy);
    return staging != schedule.staging.end() && staging->copy == row ? &*staging : nullptr;
}

const SameData& FindingContext::same_data() const {
    if (!same_data_) same_data_ = std::make_shared<SameData>(*this);
    return *same_data_;
}

void FindingContext::send_only(std::uint32_t row, Bytes part, Edits& edits) const {
    edits.copies.push_back(part > 0_B ? resized(row, part) : CopyEdit{.copy = row});
    if (const Staging* staging = staging_of(row)) {
        const auto kept = staging->span.duration() * (part.as_double() / trace.copies[row].bytes.as_double());
        edits.cuts.push_back(
            {staging->thread,
             {staging->span.start + std::chrono::duration_cast<Nanos>(kept), staging->span.end}});
    }
}

CopyEdit FindingContext::resized(std::uint32_t row, Bytes bytes) const {
    const trace::Copy& copy = trace.copies[row];
    const CostModel& costs = subject.costs;
    return {.copy = row,
            .device_time = copy.host_kind == trace::HostKind::pinned
                               ? costs.on_the_link(copy.direction, bytes)
                               : costs.pageable_copy(copy.direction, bytes),
            .call_time = costs.pinned_copy(copy.direction, 1_B) / 2,
            .blocks = subject.copies[row].is_blocking};
}

Nanos FindingContext::stretch_of(const std::vector<Cut>& spans) const {
    std::vector<trace::Stretch> by_process;
    by_process.reserve(spans.size());
    for (const auto& [thread, span] : spans) by_process.push_back({span, trace.threads[thread].process});
    return stretch_of(by_process);
}

Nanos FindingContext::stretch_of(std::span<const trace::Stretch> spans) const {
    std::map<Id<trace::Process>, Nanos> reached;
    std::vector<Nanos> usual_gaps;
    usual_gaps.reserve(spans.size());
    std::int64_t start_up_gaps = 0;
    Nanos warm_up_gaps{};
    Nanos stretch{};
    const auto& steps = schedule.steps;
    const trace::Span warm_up =
        steps ? trace::Span{steps->all.front().issued.start, steps->steady().front().issued.start}
              : trace::Span{};
    for (const auto& [span, process] : spans) {
        const ProcessWork& work = subject.work[process.index];
        Nanos& end = reached.try_emplace(process, span.start).first->second;
        if (const trace::Span gap{end, span.start}; gap.duration() > 0ns && work.loaded_in(gap)) {
            ++start_up_gaps;
        } else if (gap.overlap(warm_up) > 0ns) {
            ++start_up_gaps;
            warm_up_gaps += work.programs_time(gap);
        } else if (gap.duration() > 0ns) {
            stretch += usual_gaps.emplace_back(work.programs_time(gap));
        }
        if (span.end > end) stretch += work.programs_time({std::max(span.start, end), span.end});
        end = std::max(end, span.end);
    }
    if (std::ssize(usual_gaps) < start_up_gaps) stretch += warm_up_gaps;
    if (usual_gaps.empty()) return stretch;
    const auto middle = usual_gaps.begin() + std::ssize(usual_gaps) / 2;
    std::ranges::nth_element(usual_gaps, middle);
    return stretch + start_up_gaps * *middle;
}

Nanos FindingContext::stretch_of(const CopyGroup& group) const {
    std::vector<trace::Stretch> spans;
    spans.reserve(group.rows.size());
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = subject.copies[row];
        spans.push_back(
            {{facts.held.start, std::max(facts.held.end, trace.copies[row].span.end)}, facts.process});
    }
    trace::sort_by(spans, [](const trace::Stretch& it) { return it.span.start; });
    return stretch_of(spans);
}

Finding FindingContext::finding(std::string id, const CopyGroup& group) const {
    std::map<Id<trace::Stack>, std::uint64_t> stacks;
    std::map<Id<trace::Site>, std::uint64_t> buffers;
    std::map<std::pair<Id<trace::Site>, trace::Direction>, decltype(stacks)> by_line_and_direction;
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = subject.copies[row];
        ++by_line_and_direction[{facts.site, trace.copies[row].direction}][facts.stack];
        if (facts.site != group.site) continue;
        ++stacks[facts.stack];
        ++buffers[subject.site_of(facts.block)];
    }
    const auto stack = most_usual(stacks);
    std::vector<Id<trace::Stack>> others;
    for (const auto& [line, counts] : by_line_and_direction) {
        const auto other = most_usual(counts);
        if (other && other != stack && others.size() < most_other_stacks) others.push_back(other);
    }
    return {.id = std::move(id),
            .site = group.site,
            .stack = stack,
            .allocation_site = most_usual(buffers),
            .framework = framework_of(stack),
            .other_stacks = std::move(others),
            .usage = usage_of(subject, group.rows)};
}

Finding FindingContext::finding(std::string id, const LedgerRow& blocks) const {
    return {.id = std::move(id),
            .site = blocks.site,
            .stack = blocks.stack,
            .allocation_site = blocks.site,
            .framework = trace.code.framework_of(blocks.stack)};
}

Finding FindingContext::finding(std::string id, Id<trace::Call> call) const {
    const auto stack = trace.stack_of(call);
    return {.id = std::move(id),
            .site = trace.code.site_of(stack),
            .stack = stack,
            .framework = framework_of(stack)};
}

Candidate FindingContext::candidate(std::string id, CopyGroup group) const {
    Candidate made{.finding = finding(std::move(id), group), .stretch = stretch_of(group)};
    made.copies = std::move(group);
    return made;
}

trace::Framework FindingContext::framework_of(Id<trace::Stack> stack) const {
    // With no line to go by, PyTorch's operators among the ranges say whose copies they are.
    const bool is_pytorch =
        subject.recording.format == "kineto" || (!trace.code.site_of(stack) && has_pytorch_ranges_);
    return is_pytorch ? trace::Framework::pytorch : trace.code.framework_of(stack);
}

void FindingContext::report(Finding finding, const CopyGroup& explained) {
    std::set<Id<trace::Site>> others(finding.related_sites.begin(), finding.related_sites.end());
    for (const std::uint32_t row : explained.rows) {
        explained_[row] = true;
        others.insert(subject.copies[row].site);
    }
    std::erase_if(others, [&](Id<trace::Site> site) { return !site || site == finding.site; });
    finding.related_sites.assign(others.begin(), others.end());
    findings.found.push_back(std::move(finding));
}

void FindingContext::skip(std::string_view id, Statement why, bool is_too_old) {
    if (std::ranges::count(findings.not_evaluated, id, &NotEvaluated::id) == 0)
        findings.not_evaluated.push_back({std::string(id), std::move(why), is_too_old});
}

}  // namespace pinscope::analysis
