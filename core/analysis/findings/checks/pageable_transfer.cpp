#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/pinning_price.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

/// A line that copies in every step may also move a model in at the start, or out at the end. That is another
/// fix.
void keep_to_the_steps(const FindingContext& context, CopyGroup& group) {
    const auto& steps = context.schedule.steps;
    if (!steps) return;
    CopyGroup inside{.site = group.site};
    std::ranges::copy_if(group.rows, std::back_inserter(inside.rows), [&](std::uint32_t row) {
        const Nanos time = context.subject.copies[row].held.start;
        return steps->all.front().issued.start <= time && time < steps->all.back().issued.end;
    });
    if (inside.rows.size() < group.rows.size() &&
        context.sums(inside).bytes > context.sums(group).bytes * 9 / 10)
        group = std::move(inside);
}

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

/// What one line downloads and another uploads is pinned once. They bear its cost as they gain from it.
void share_prices(const FindingContext& context, std::vector<Candidate>& candidates) {
    std::map<std::tuple<trace::Id<trace::Process>, trace::Address, Bytes>, std::size_t> first_users;
    std::map<std::size_t, std::vector<std::size_t>> sharers;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
        std::map<std::size_t, Bytes> by_first_user;
        for (const std::uint32_t row : candidates[at].copies.rows) {
            const CopyFacts& facts = context.subject.copies[row];
            const Bytes bytes = context.trace.copies[row].bytes;
            by_first_user[facts.host_address == 0
                              ? at
                              : first_users.try_emplace({facts.process, facts.host_address, bytes}, at)
                                    .first->second] += bytes;
        }
        sharers[std::ranges::max_element(by_first_user, {}, [](const auto& it) { return it.second; })->first]
            .push_back(at);
    }
    const auto held = [&](std::size_t at) {
        return as_double(context.sums(candidates[at].copies).held.total());
    };
    for (const auto& [first, all] : sharers) {
        if (all.size() < 2 || all.front() != first) continue;
        const Nanos cost = candidates[first].cost;
        const auto price = candidates[first].price;
        double total = 0;
        for (const std::size_t at : all) total += held(at);
        for (const std::size_t at : all) {
            candidates[at].cost = std::chrono::duration_cast<Nanos>(cost * (held(at) / total));
            candidates[at].price = price;
        }
    }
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
        return copy.host_kind == trace::HostKind::pageable && copy.call && copy.bytes > 16_KiB;
    };
    for (CopyGroup& group : context.by_site(context.open_copies(is_pageable))) {
        keep_to_the_steps(context, group);
        const GroupSums sum = context.sums(group);
        if (sum.held.total() < 1ms) continue;
        const auto blocking = std::ranges::count_if(
            group.rows, [&](std::uint32_t row) { return context.subject.copies[row].is_blocking; });
        const bool is_meant_async = 2 * static_cast<std::uint64_t>(blocking) < sum.count;
        Candidate& candidate = candidates.emplace_back(
            context.candidate(is_meant_async ? "async-but-pageable" : "pageable-transfer", std::move(group)));
        const Nanos if_pinned = pin_copies(context, candidate);
        add_price(context, candidate, is_meant_async);
        // So little gains a millisecond on a slow host and not on a fast one; `pinned-unused` names it on
        // both.
        if (spares.offer_to(candidate, sum.largest) && sum.count < fewest_in_a_loop && sum.bytes < 64_MiB) {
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
        if (auto pages = untouched_pages(context, candidate.copies))
            finding.evidence.push_back(std::move(*pages));
    }
    share_prices(context, candidates);
    for (Candidate& candidate : candidates)
        candidate.finding.evidence.insert(candidate.finding.evidence.begin() + 1, *candidate.price);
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
            .needs_to_be_sure = {need::host_kinds, need::copy_calls},
            .lesson = "still-pageable",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
