#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/pinning_price.hpp"
#include "core/analysis/findings/shared_causes.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

/// Up to this, a pageable copy is as fast as a pinned one.
constexpr Bytes largest_unharmed = 16_KiB;
/// A line that holds the CPU for less can gain nothing worth a word.
constexpr Nanos least_held = 1ms;
/// So little gains a millisecond on a slow host and not on a fast one; `pinned-unused` names it on both.
constexpr Bytes least_beside_a_spare = 64_MiB;

void add_price(const FindingContext& context, Candidate& candidate, bool takes_turns) {
    const PinningPrice price = price_of_pinning(context, candidate.copies, takes_turns);
    candidate.cost = price.cost;
    const char* several = price.is_one_array ? "price-of-registering" : "price-of-buffers";
    candidate.price = {price.is_one_array || price.buffers > 1 ? several : "price-of-a-buffer",
                       {{"bytes", price.bytes}, {"buffers", price.buffers}, {"cost", price.cost}}};
}

/// Blocks that were pinned and never used, which a fix can have for nothing.
class SpareBlocks {
public:
    explicit SpareBlocks(const FindingContext& context) : context_(&context) {
        if (need::every_use(context)) return;
        for (const auto& block : context.trace.blocks) {
            const auto id = context.trace.blocks.id_of(block);
            if (is_sizeable_and_unused(context, id))
                by_size_.emplace(std::pair(block.process, block.bytes), id);
        }
    }

    /// Returns whether one was large enough.
    bool offer_to(Candidate& candidate, Bytes largest) {
        const auto process = context_->subject.copies[candidate.copies.rows.front()].process;
        const auto spare = by_size_.lower_bound({process, largest});
        if (spare == by_size_.end() || spare->first.first != process) return false;
        const auto site = context_->subject.site_of(by_size_.extract(spare).mapped());
        candidate.finding.related_sites = {candidate.finding.allocation_site = site};
        candidate.cost = 0ns;
        candidate.price = {"price-of-a-spare-block", {{"line", site}}};
        return true;
    }

private:
    const FindingContext* context_;
    std::multimap<std::pair<trace::Id<trace::Process>, Bytes>, trace::Id<trace::HostBlock>> by_size_;
};

void say_what_is_shared(const FindingContext& context, const SharedCause& cause, Candidate& candidate) {
    auto& evidence = candidate.finding.evidence;
    if (cause.kind != SharedCause::Kind::one_line)
        evidence.insert(evidence.begin(), {cause.kind == SharedCause::Kind::same_batch ? "lines-share-batches"
                                                                                       : "lines-share-memory",
                                           {{"lines", cause.lines}}});
    if (cause.outside_steps.empty()) return;
    std::vector<trace::Id<trace::Site>> lines;
    for (const CopyGroup& line : context.by_site(cause.outside_steps)) lines.push_back(line.site);
    evidence.push_back({"also-copied-once", {{"lines", lines}}});
    std::ranges::copy(cause.outside_steps, std::back_inserter(candidate.copies.rows));
}

/// Says so if the time went on touching pages for the first time.
std::optional<Statement> untouched_pages(const FindingContext& context, const CopyGroup& group) {
    std::uint64_t faults = 0;
    Bytes bytes;
    Nanos taken{};
    Nanos expected{};
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = context.trace.copies[row];
        if (copy.direction != trace::Direction::d2h || !copy.request) continue;
        faults += context.trace.requests[copy.request].page_faults;
        bytes += copy.bytes;
        taken += context.subject.copies[row].split.total() - context.subject.copies[row].split.waiting;
        expected += context.subject.costs.pageable_copy(copy.direction, copy.bytes);
    }
    constexpr Bytes huge_page = 2_MiB;
    if (faults == 0 || faults < bytes.count / huge_page.count / 2 || taken < expected * 3 / 2)
        return std::nullopt;
    return Statement{"untouched-pages", {{"page_faults", faults}, {"time", taken}, {"if_touched", expected}}};
}

Statement rate_against_pinned(Bytes bytes, Nanos taken, Nanos if_pinned) {
    return {"rate-against-pinned",
            {{"bytes", bytes}, {"time", taken}, {"rate", Rate{bytes, taken}}, {"if_pinned", if_pinned}}};
}

/// Returns what the copies would take, from call to end.
Nanos pin_copies(const FindingContext& context, Candidate& candidate) {
    const auto& costs = context.subject.costs;
    Nanos if_pinned{};
    candidate.edits.copies.reserve(candidate.copies.rows.size());
    for (const std::uint32_t row : candidate.copies.rows) {
        const trace::Copy& copy = context.trace.copies[row];
        if_pinned += costs.pinned_copy(copy.direction, copy.bytes);
        candidate.edits.copies.push_back({.copy = row,
                                          .device_time = costs.on_the_link(copy.direction, copy.bytes),
                                          .call_time = costs.pinned_copy(copy.direction, 1_B) / 2,
                                          .blocks = context.subject.copies[row].is_blocking});
    }
    return if_pinned;
}

/// With no call there is nothing to replay. But a pageable copy holds its caller while it runs, so its own
/// time bounds the saving.
void pageable_copies_without_calls(FindingContext& context) {
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && !copy.call && copy.bytes > tiny_copy;
    };
    for (CopyGroup& group : context.by_site(context.open_copies(is_pageable))) {
        const GroupSums sum = context.sums(group);
        Candidate candidate = context.candidate("pageable-transfer", std::move(group));
        const Nanos if_pinned = pin_copies(context, candidate);
        candidate.cost = context.subject.costs.allocating(sum.largest);
        candidate.limit = UnseenLimit::calls;
        candidate.finding.summary = {"moved-pageable", {{"copies", sum.copies}, {"bytes", sum.bytes}}};
        candidate.finding.evidence = {rate_against_pinned(sum.bytes, sum.device_time, if_pinned),
                                      {"one-buffer-for-unseen-calls", {{"bytes", sum.largest}}}};
        context.report_at_most(std::move(candidate), sum.device_time - if_pinned,
                               sum.device_time - if_pinned);
    }
}

void find_pageable_transfer(FindingContext& context) {
    SpareBlocks spares(context);
    std::vector<Candidate> candidates;
    std::vector<std::pair<Nanos, Nanos>> untimed_gains;  ///< Likely, and at most.
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && copy.call && copy.bytes > largest_unharmed;
    };
    for (const SharedCause& cause :
         shared_causes(context, context.by_site(context.open_copies(is_pageable)))) {
        const CopyGroup& group = cause.copies;
        const GroupSums sum = context.sums(group);
        if (sum.held.total() < least_held) continue;
        const auto blocking = std::ranges::count_if(
            group.rows, [&](std::uint32_t row) { return context.subject.copies[row].is_blocking; });
        const bool is_meant_async = 2 * static_cast<std::uint64_t>(blocking) < sum.count;
        Candidate& candidate = candidates.emplace_back(
            context.candidate(is_meant_async ? "async-but-pageable" : "pageable-transfer", group));
        const Nanos if_pinned = pin_copies(context, candidate);
        add_price(context, candidate, is_meant_async);
        if (spares.offer_to(candidate, sum.largest) && sum.count < fewest_in_a_loop &&
            sum.bytes < least_beside_a_spare) {
            candidates.pop_back();
            continue;
        }

        const Nanos own = sum.held.total() - sum.held.waiting;
        untimed_gains.emplace_back(own - if_pinned, sum.held.total() - if_pinned);
        Finding& finding = candidate.finding;
        finding.summary = {is_meant_async ? "held-though-asynchronous" : "moved-pageable",
                           {{"copies", sum.copies}, {"bytes", sum.bytes}, {"held", sum.held.total()}}};
        finding.evidence = {
            context.trace.times_copies
                ? rate_against_pinned(sum.bytes, own, if_pinned)
                : Statement{"untimed-against-pinned",
                            {{"held", sum.held.total()}, {"own", own}, {"if_pinned", if_pinned}}}};
        finding.evidence.push_back(*candidate.price);
        if (auto pages = untouched_pages(context, group)) finding.evidence.push_back(std::move(*pages));
        say_what_is_shared(context, cause, candidate);
    }
    if (context.trace.times_copies) {
        context.estimate_savings(std::move(candidates));
    } else {
        for (std::size_t at = 0; at < candidates.size(); ++at) {
            candidates[at].limit = UnseenLimit::kernels;
            context.report_at_most(std::move(candidates[at]), untimed_gains[at].first,
                                   untimed_gains[at].second);
        }
    }
    pageable_copies_without_calls(context);
}

}  // namespace

Descriptor pageable_transfer() {
    return {.name = "pageable-transfer",
            .stage = Stage::pin,
            .find = find_pageable_transfer,
            .needs = {need::undisturbed_times},
            .needs_to_be_sure = {need::host_kinds, need::copy_calls},
            .lesson = "basics",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
