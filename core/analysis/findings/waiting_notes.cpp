#include <ranges>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

constexpr std::size_t most_notes = 8;
constexpr std::size_t most_names = 3;

struct Awaited {
    std::vector<std::string> names;  ///< Of the longest kernels.
    Nanos kernel_time{};
};

Awaited kernels_awaited(const Inquiry& inquiry, const CopyGroup& group) {
    std::map<trace::TextId, Nanos> times;
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = inquiry.subject.copies[row];
        const trace::Span waited{facts.held.start,
                                 std::min(facts.held.end, inquiry.trace.copies[row].span.start)};
        for (const DeviceOp& op : inquiry.subject.work[facts.process.index].ending_in(waited)) {
            if (op.kind == DeviceOp::Kind::kernel)
                times[inquiry.trace.launches[op.row].name] += op.span.overlap(waited);
        }
    }
    std::map<std::string, Nanos> by_name;
    for (const auto& [name, time] : times)
        by_name[short_function_name(std::string(inquiry.trace.text(name)))] += time;
    std::vector<std::pair<std::string, Nanos>> longest(by_name.begin(), by_name.end());
    std::ranges::stable_sort(longest, std::greater(), &std::pair<std::string, Nanos>::second);
    Awaited awaited;
    for (const auto& [name, time] : longest) awaited.kernel_time += time;
    for (const auto& [name, time] : std::span(longest).first(std::min(longest.size(), most_names)))
        awaited.names.push_back(
            fmt::format("{:.70}{} ({})", name, name.size() > 70 ? "…" : "", format_duration(time)));
    return awaited;
}

}  // namespace

void waiting_notes(Inquiry& inquiry) {
    auto groups =
        inquiry.by_site(inquiry.open_copies([](const trace::Copy& /*copy*/, const CopyFacts& facts) {
            return facts.split.total() > Nanos::zero();
        }));
    std::multimap<Nanos, Note, std::greater<>> notes;
    for (const CopyGroup& group : groups) {
        const GroupSums sum = inquiry.sums(group);
        if (sum.held.waiting < std::chrono::milliseconds(1) || 2 * sum.held.waiting < sum.held.total())
            continue;
        const auto [names, kernel_time] = kernels_awaited(inquiry, group);
        if (names.empty()) continue;
        const std::string cause =
            2 * kernel_time >= sum.held.waiting
                ? "earlier kernels, above all"
                : fmt::format("the GPU. Earlier kernels ran for only {} of that, above all",
                              format_duration(kernel_time));
        notes.emplace(sum.held.waiting,
                      Note{"only-waited", group.site,
                           fmt::format("{} only looked slow: {} of {} went on waiting for {} {}.", sum.noun,
                                       format_duration(sum.held.waiting), format_duration(sum.held.total()),
                                       cause, join_as_prose(names))});
    }
    for (const auto& [time, note] : notes | std::views::take(most_notes))
        inquiry.findings.notes.push_back(note);
}

}  // namespace pinscope::analysis::check
