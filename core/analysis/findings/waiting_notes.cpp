#include "core/analysis/findings/waiting_notes.hpp"

namespace pinscope::analysis {
namespace {

constexpr std::size_t most_names = 3;

struct AwaitedKernels {
    std::vector<NamedTime> longest;
    Nanos kernel_time{};
};

AwaitedKernels kernels_awaited(const FindingContext& context, const CopyGroup& group) {
    std::map<trace::TextId, Nanos> times;
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = context.subject.copies[row];
        const trace::Span waited{facts.held.start,
                                 std::min(facts.held.end, context.trace.copies[row].span.start)};
        for (const DeviceOp& op : context.subject.work[facts.process.index].ending_in(waited)) {
            if (op.kind == DeviceOp::Kind::kernel)
                times[context.trace.launches[op.row].name] += op.span.overlap(waited);
        }
    }
    std::map<std::string, Nanos> by_name;
    for (const auto& [name, time] : times)
        by_name[short_function_name(std::string(context.trace.text(name)))] += time;
    std::vector<std::pair<std::string, Nanos>> longest(by_name.begin(), by_name.end());
    std::ranges::stable_sort(longest, std::greater(), &std::pair<std::string, Nanos>::second);
    AwaitedKernels awaited;
    for (const auto& [name, time] : longest) awaited.kernel_time += time;
    for (const auto& [name, time] : std::span(longest).first(std::min(longest.size(), most_names)))
        awaited.longest.push_back({name, time});
    return awaited;
}

}  // namespace

void add_waiting_notes(FindingContext& context) {
    auto groups =
        context.by_site(context.open_copies([](const trace::Copy& /*copy*/, const CopyFacts& facts) {
            return facts.split.total() > Nanos::zero();
        }));
    std::multimap<Nanos, Note, std::greater<>> notes;
    for (const CopyGroup& group : groups) {
        const GroupSums sum = context.sums(group);
        if (sum.held.waiting < std::chrono::milliseconds(1) || 2 * sum.held.waiting < sum.held.total())
            continue;
        const auto [longest, kernel_time] = kernels_awaited(context, group);
        if (longest.empty()) continue;
        const Statement waited{
            2 * kernel_time >= sum.held.waiting ? "waited-for-kernels" : "waited-for-the-gpu",
            {{"copies", sum.copies},
             {"waiting", sum.held.waiting},
             {"held", sum.held.total()},
             {"in_kernels", kernel_time},
             {"kernels", longest}}};
        notes.emplace(sum.held.waiting, Note{"only-waited", group.site, {waited}});
    }
    for (auto& [time, note] : notes) context.findings.notes.push_back(std::move(note));
}

}  // namespace pinscope::analysis
