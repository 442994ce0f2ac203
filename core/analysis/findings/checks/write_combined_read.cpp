#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// CU_MEMHOSTALLOC_WRITECOMBINED. A registration's flag of that value means something else.
constexpr std::uint32_t write_combined_flag = 4;
/// No CPU thread reads faster, even from its caches.
constexpr std::uint64_t fastest_read_per_ns = 50;

bool is_write_combined(const trace::Trace& trace, const trace::HostBlock& block) {
    return block.flavour == trace::Flavour::write_combined ||
           ((block.flags & write_combined_flag) != 0 && block.pinned_by &&
            trace.text(trace.calls[block.pinned_by].name) == "cuMemHostAlloc");
}

/// Leaves out the downloads that went up again before the CPU could have read them, as between two GPUs.
std::vector<std::uint32_t> downloads_to_read(const FindingContext& context,
                                             const std::vector<std::uint32_t>& rows) {
    std::map<std::pair<trace::Id<trace::HostBlock>, trace::Address>, std::uint32_t> landed;
    std::vector<std::uint32_t> read;
    for (const std::uint32_t row : rows) {
        const CopyFacts& facts = context.subject.copies[row];
        const bool is_download = context.trace.copies[row].direction == trace::Direction::d2h;
        if (const auto earlier = landed.extract({facts.block, facts.host_address})) {
            const trace::Copy& download = context.trace.copies[earlier.mapped()];
            const Nanos left = context.subject.work[facts.process.index].programs_time(
                {std::max(download.span.end, context.subject.copies[earlier.mapped()].held.end),
                 facts.held.start});
            if (is_download || left > clock_error + Nanos(download.bytes.count / fastest_read_per_ns))
                read.push_back(earlier.mapped());
        }
        if (is_download) landed[{facts.block, facts.host_address}] = row;
    }
    for (const auto& [place, row] : landed) read.push_back(row);
    std::ranges::sort(read);
    return read;
}

void find_write_combined_read(FindingContext& context) {
    const auto rows = context.open_copies([&](const trace::Copy& /*copy*/, const CopyFacts& facts) {
        return facts.block && is_write_combined(context.trace, context.trace.blocks[facts.block]);
    });
    // The flag is the cause, whichever lines download.
    std::map<trace::Id<trace::Site>, CopyGroup> by_allocation;
    std::map<trace::Id<trace::Site>, std::size_t> downloads;
    for (const std::uint32_t row : rows) {
        if (context.trace.copies[row].direction == trace::Direction::d2h)
            ++downloads[context.subject.site_of(context.subject.copies[row].block)];
    }
    for (const std::uint32_t row : downloads_to_read(context, rows))
        by_allocation[context.subject.site_of(context.subject.copies[row].block)].rows.push_back(row);
    for (auto& [allocation, group] : by_allocation) {
        // A relay's thread may be held up now and then.
        if (4 * group.rows.size() < downloads[allocation]) continue;
        group.site = context.main_site(group.rows);
        const GroupSums sum = context.sums(group);
        Finding finding = context.finding("write-combined-read", group);
        finding.summary = {"landed-write-combined", {{"copies", sum.copies}, {"bytes", sum.bytes}}};
        finding.evidence = {{"asked-for-write-combined", {{"line", allocation}}}, {"reads-are-not-seen"}};
        context.report(std::move(finding), group);
    }
}

}  // namespace

Descriptor write_combined_read() {
    return {.name = "write-combined-read",
            .stage = Stage::read_quickly,
            .find = find_write_combined_read,
            .needs = {Capability::host_addresses},
            .lesson = "flags"};
}

}  // namespace pinscope::analysis::check
