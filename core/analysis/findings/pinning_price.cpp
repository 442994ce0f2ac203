#include "core/analysis/findings/pinning_price.hpp"

#include <bit>
#include <utility>

namespace pinscope::analysis {
namespace {

using Rows = std::vector<std::uint32_t>;

/// A round is a step, or where nothing repeats, the copies between two launches of a loop. Data that is all
/// there at once is one round.
std::vector<Rows> rounds_of(const FindingContext& context, const Rows& rows) {
    const auto& steps = context.schedule.steps;
    const auto& facts = context.subject.copies;
    const bool is_in_steps = steps && steps->begun_by(facts[rows.front()].held.start) !=
                                          steps->begun_by(facts[rows.back()].held.start);
    std::vector<Rows> rounds(1);
    for (const std::uint32_t row : rows) {
        if (!rounds.back().empty()) {
            const trace::Span last = facts[rounds.back().back()].held;
            const bool is_new = is_in_steps
                                    ? steps->begun_by(last.start) != steps->begun_by(facts[row].held.start)
                                    : context.subject.work[facts[row].process.index].launched_in(
                                          {last.end, facts[row].held.start});
            if (is_new) rounds.emplace_back();
        }
        rounds.back().push_back(row);
    }
    constexpr std::size_t fewest_rounds = 4;
    return is_in_steps || rounds.size() >= fewest_rounds ? rounds : std::vector<Rows>{rows};
}

/// An array that goes up in round after round, with no download into it, has to stay pinned. The rest can
/// share the buffers of the fullest round.
std::vector<Bytes> buffers_for(const FindingContext& context, const std::vector<Rows>& rounds) {
    const auto& copies = context.trace.copies;
    const auto address_of = [&](std::uint32_t row) { return context.subject.copies[row].host_address; };
    AddressRanges kept;
    std::map<std::pair<trace::Address, Bytes>, const Rows*> first_rounds;
    for (const Rows& round : rounds) {
        for (const std::uint32_t row : round) {
            if (copies[row].direction != trace::Direction::h2d)
                first_rounds.erase({address_of(row), copies[row].bytes});
            if (address_of(row) == 0 || copies[row].direction != trace::Direction::h2d) continue;
            if (first_rounds.try_emplace({address_of(row), copies[row].bytes}, &round).first->second !=
                &round)
                kept.add(address_of(row), address_of(row) + copies[row].bytes.count);
        }
    }
    std::vector<Bytes> fullest;
    Bytes most;
    for (const Rows& round : rounds) {
        AddressRanges touched;
        std::vector<Bytes> buffers;
        for (const std::uint32_t row : round) {
            const trace::Address end = address_of(row) + copies[row].bytes.count;
            if (address_of(row) == 0) buffers.push_back(copies[row].bytes);
            if (address_of(row) != 0 && !kept.covers(address_of(row), end)) touched.add(address_of(row), end);
        }
        std::ranges::copy(touched.sizes(), std::back_inserter(buffers));
        if (const Bytes sum = std::accumulate(buffers.begin(), buffers.end(), 0_B); sum > most)
            std::tie(fullest, most) = std::pair(std::move(buffers), sum);
    }
    std::ranges::copy(kept.sizes(), std::back_inserter(fullest));
    return fullest;
}

PinningPrice price_in_one_process(const FindingContext& context, const Rows& rows, bool takes_turns) {
    const auto& costs = context.subject.costs;
    const auto rounds = rounds_of(context, rows);
    AddressRanges touched;
    Bytes largest;
    for (const std::uint32_t row : rows) {
        const trace::Address address = context.subject.copies[row].host_address;
        largest = std::max(largest, context.trace.copies[row].bytes);
        if (address != 0) touched.add(address, address + context.trace.copies[row].bytes.count);
    }
    if (rounds.size() > 1 && touched.count() == 1 && touched.total() > largest * 3)
        return {.bytes = touched.total(),
                .buffers = 1,
                .cost = costs.registering(touched.total()),
                .is_one_array = true};

    auto buffers = buffers_for(context, rounds);
    if (takes_turns && rounds.size() > 1 && buffers.size() == 1) buffers.push_back(buffers.front());
    // Their pools round each block up to a power of two.
    const auto framework = context.framework_of(context.subject.copies[rows.front()].stack);
    const bool rounds_up = framework == trace::Framework::pytorch || framework == trace::Framework::cupy;
    PinningPrice price{.bytes = {}, .buffers = buffers.size()};
    for (const Bytes asked : buffers) {
        const Bytes size = rounds_up ? Bytes{std::bit_ceil(asked.count)} : asked;
        price.bytes += size;
        price.cost += costs.allocating(size);
    }
    return price;
}

}  // namespace

PinningPrice price_of_pinning(const FindingContext& context, const CopyGroup& group, bool takes_turns) {
    std::map<trace::Id<trace::Process>, Rows> by_process;
    for (const std::uint32_t row : group.rows) by_process[context.subject.copies[row].process].push_back(row);
    PinningPrice all{.bytes = {}, .is_one_array = true};
    for (const auto& [process, rows] : by_process) {
        const PinningPrice price = price_in_one_process(context, rows, takes_turns);
        all = {all.bytes + price.bytes, all.buffers + price.buffers, all.cost + price.cost,
               all.is_one_array && price.is_one_array};
    }
    return all;
}

}  // namespace pinscope::analysis
