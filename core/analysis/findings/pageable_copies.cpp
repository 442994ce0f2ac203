#include "core/analysis/findings/checks.hpp"
#include "core/analysis/findings/pinning_price.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

/// A line that copies in every step may also move a model in at the start, or out at the end. That is another
/// fix.
void keep_to_the_steps(const Inquiry& inquiry, CopyGroup& group) {
    const auto& steps = inquiry.schedule.steps;
    if (!steps) return;
    CopyGroup inside{.site = group.site};
    std::ranges::copy_if(group.rows, std::back_inserter(inside.rows), [&](std::uint32_t row) {
        const Nanos time = inquiry.subject.copies[row].held.start;
        return steps->all.front().issued.start <= time && time < steps->all.back().issued.end;
    });
    if (inside.rows.size() < group.rows.size() &&
        inquiry.sums(inside).bytes > inquiry.sums(group).bytes * 9 / 10)
        group = std::move(inside);
}

void add_price(const Inquiry& inquiry, Candidate& candidate, bool takes_turns) {
    const PinningPrice price = price_of_pinning(inquiry, candidate.copies, takes_turns);
    candidate.cost = price.cost;
    candidate.price =
        price.is_one_array
            ? fmt::format("They are slices of one array, and registering its {} in place costs {}.",
                          format_bytes(price.bytes), format_duration(price.cost))
            : fmt::format(
                  "Pinning {} once{}, and freeing it, costs {}.", format_bytes(price.bytes),
                  price.buffers > 1 ? fmt::format(", in {} buffers that are all in use", price.buffers) : "",
                  format_duration(price.cost));
}

/// Blocks that were pinned and never used, which a fix can have for nothing.
class SpareBlocks {
public:
    explicit SpareBlocks(const Inquiry& inquiry) : inquiry_(&inquiry) {
        if (!why_use_is_unknown(inquiry.subject.recording).empty()) return;
        for (const auto& block : inquiry.trace.blocks) {
            const auto id = inquiry.trace.blocks.id_of(block);
            if (is_sizeable_and_unused(inquiry, id))
                by_size_.emplace(std::pair(block.process, block.bytes), id);
        }
    }

    /// Returns whether one was large enough.
    bool offer_to(Candidate& candidate, Bytes largest) {
        const auto process = inquiry_->subject.copies[candidate.copies.rows.front()].process;
        const auto spare = by_size_.lower_bound({process, largest});
        if (spare == by_size_.end() || spare->first.first != process) return false;
        const auto site = inquiry_->subject.site_of(by_size_.extract(spare).mapped());
        candidate.finding.related_sites = {candidate.finding.allocation_site = site};
        candidate.cost = 0ns;
        candidate.price = fmt::format(
            "{} pinned a block that is large enough and never used, so pinning costs nothing more.",
            inquiry_->label(site));
        return true;
    }

private:
    const Inquiry* inquiry_;
    std::multimap<std::pair<trace::Id<trace::Process>, Bytes>, trace::Id<trace::HostBlock>> by_size_;
};

/// What one line downloads and another uploads is pinned once. They bear its cost as they gain from it.
void share_prices(const Inquiry& inquiry, std::vector<Candidate>& candidates) {
    std::map<std::tuple<trace::Id<trace::Process>, trace::Address, Bytes>, std::size_t> first_users;
    std::map<std::size_t, std::vector<std::size_t>> sharers;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
        std::map<std::size_t, Bytes> by_first_user;
        for (const std::uint32_t row : candidates[at].copies.rows) {
            const CopyFacts& facts = inquiry.subject.copies[row];
            const Bytes bytes = inquiry.trace.copies[row].bytes;
            by_first_user[facts.host_address == 0
                              ? at
                              : first_users.try_emplace({facts.process, facts.host_address, bytes}, at)
                                    .first->second] += bytes;
        }
        sharers[std::ranges::max_element(by_first_user, {}, [](const auto& it) { return it.second; })->first]
            .push_back(at);
    }
    const auto held = [&](std::size_t at) {
        return as_double(inquiry.sums(candidates[at].copies).held.total());
    };
    for (const auto& [first, all] : sharers) {
        if (all.size() < 2 || all.front() != first) continue;
        const Nanos cost = candidates[first].cost;
        const std::string price = candidates[first].price +
                                  fmt::format(" {} lines use that memory, and share the cost.", all.size());
        double total = 0;
        for (const std::size_t at : all) total += held(at);
        for (const std::size_t at : all) {
            candidates[at].cost = std::chrono::duration_cast<Nanos>(cost * (held(at) / total));
            candidates[at].price = price;
        }
    }
}

/// Says so if the time went on touching pages for the first time.
std::optional<std::string> untouched_pages(const Inquiry& inquiry, const CopyGroup& group) {
    std::uint64_t faults = 0;
    Bytes bytes;
    Nanos taken{};
    Nanos expected{};
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = inquiry.trace.copies[row];
        if (copy.direction != trace::Direction::d2h || !copy.request) continue;
        faults += inquiry.trace.requests[copy.request].page_faults;
        bytes += copy.bytes;
        taken += inquiry.subject.copies[row].split.total() - inquiry.subject.copies[row].split.waiting;
        expected += inquiry.subject.costs.pageable_copy(copy.direction, copy.bytes);
    }
    constexpr Bytes huge_page = 2_MiB;
    if (faults == 0 || faults < bytes.count / huge_page.count / 2 || taken < expected * 3 / 2)
        return std::nullopt;
    return fmt::format(
        "Untouched pages are much of the cost: the downloads took {} page faults and {}, against about {} "
        "into memory that was used before. "
        "Reusing one destination avoids that even without pinning.",
        faults, format_duration(taken), format_duration(expected));
}

std::string describe_rate(Bytes bytes, Nanos taken, Nanos if_pinned) {
    return fmt::format("{} took {}: {} GB/s. Pinned, that would be about {}.", format_bytes(bytes),
                       format_duration(taken), format_number(gb_per_s(bytes, taken).value_or(0)),
                       format_duration(if_pinned));
}

/// Returns what the copies would take, from call to end.
Nanos pin_copies(const Inquiry& inquiry, Candidate& candidate) {
    const auto& costs = inquiry.subject.costs;
    Nanos if_pinned{};
    candidate.edits.copies.reserve(candidate.copies.rows.size());
    for (const std::uint32_t row : candidate.copies.rows) {
        const trace::Copy& copy = inquiry.trace.copies[row];
        if_pinned += costs.pinned_copy(copy.direction, copy.bytes);
        candidate.edits.copies.push_back({.copy = row,
                                          .device_time = costs.on_the_link(copy.direction, copy.bytes),
                                          .call_time = costs.pinned_copy(copy.direction, 1_B) / 2,
                                          .blocks = inquiry.subject.copies[row].is_blocking});
    }
    return if_pinned;
}

/// With no call there is nothing to replay. But a pageable copy holds its caller while it runs, so its own
/// time bounds the saving.
void pageable_copies_without_calls(Inquiry& inquiry) {
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && !copy.call && copy.bytes > tiny_copy;
    };
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_pageable))) {
        const GroupSums sum = inquiry.sums(group);
        Candidate candidate = inquiry.candidate("pageable-transfer", std::move(group));
        const Nanos if_pinned = pin_copies(inquiry, candidate);
        candidate.cost = inquiry.subject.costs.allocating(sum.largest);
        candidate.limit = UnseenLimit::calls;
        candidate.finding.summary =
            fmt::format("{} moved {} through pageable memory.", sum.noun, format_bytes(sum.bytes));
        candidate.finding.evidence = {
            describe_rate(sum.bytes, sum.device_time, if_pinned),
            fmt::format("The trace has no calls for them, as when a library uses the driver API. One pinned "
                        "buffer of {} is taken to serve all.",
                        format_bytes(sum.largest))};
        inquiry.report_at_most(std::move(candidate), sum.device_time - if_pinned,
                               sum.device_time - if_pinned);
    }
}

}  // namespace

void pageable_copies(Inquiry& inquiry) {
    SpareBlocks spares(inquiry);
    std::vector<Candidate> candidates;
    std::vector<std::pair<Nanos, Nanos>> untimed_gains;  ///< Likely, and at most.
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && copy.call && copy.bytes > 16_KiB;
    };
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_pageable))) {
        keep_to_the_steps(inquiry, group);
        const GroupSums sum = inquiry.sums(group);
        if (sum.held.total() < 1ms) continue;
        const auto blocking = std::ranges::count_if(
            group.rows, [&](std::uint32_t row) { return inquiry.subject.copies[row].is_blocking; });
        const bool is_meant_async = 2 * static_cast<std::uint64_t>(blocking) < sum.count;
        Candidate& candidate = candidates.emplace_back(
            inquiry.candidate(is_meant_async ? "async-but-pageable" : "pageable-transfer", std::move(group)));
        const Nanos if_pinned = pin_copies(inquiry, candidate);
        add_price(inquiry, candidate, is_meant_async);
        // So little gains a millisecond on a slow host and not on a fast one; `pinned-unused` names it on
        // both.
        if (spares.offer_to(candidate, sum.largest) && sum.count < fewest_in_a_loop && sum.bytes < 64_MiB) {
            candidates.pop_back();
            continue;
        }

        const Nanos own = sum.held.total() - sum.held.waiting;
        untimed_gains.emplace_back(own - if_pinned, sum.held.total() - if_pinned);
        Finding& finding = candidate.finding;
        finding.summary =
            is_meant_async
                ? fmt::format("{} meant to be asynchronous used pageable memory, and so held the CPU for {}.",
                              sum.noun, format_duration(sum.held.total()))
                : fmt::format("{} moved {} through pageable memory.", sum.noun, format_bytes(sum.bytes));
        finding.evidence = {inquiry.trace.times_copies
                                ? describe_rate(sum.bytes, own, if_pinned)
                                : fmt::format("They held the CPU for {}, waiting included. By the usual "
                                              "speed of such copies, {} of that "
                                              "is their own, and pinned it would be about {}.",
                                              format_duration(sum.held.total()), format_duration(own),
                                              format_duration(if_pinned))};
        if (auto pages = untouched_pages(inquiry, candidate.copies))
            finding.evidence.push_back(std::move(*pages));
    }
    share_prices(inquiry, candidates);
    for (Candidate& candidate : candidates)
        candidate.finding.evidence.insert(candidate.finding.evidence.begin() + 1, candidate.price);
    if (inquiry.trace.times_copies) {
        inquiry.weigh(std::move(candidates));
    } else {
        for (std::size_t at = 0; at < candidates.size(); ++at) {
            candidates[at].limit = UnseenLimit::kernels;
            inquiry.report_at_most(std::move(candidates[at]), untimed_gains[at].first,
                                   untimed_gains[at].second);
        }
    }
    pageable_copies_without_calls(inquiry);
}

}  // namespace pinscope::analysis::check
