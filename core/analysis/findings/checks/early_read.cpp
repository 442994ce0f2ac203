#include <set>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

using trace::EarlyTouch;
using trace::Id;

struct TouchedDownload {
    const EarlyTouch* touch = nullptr;
    std::optional<std::uint32_t> row{};  ///< None if the process ended before the copy did.
};

/// With a batch, the last of its call's downloads that begins at or before the address.
std::vector<TouchedDownload> touched_downloads(const FindingContext& context) {
    std::map<std::pair<Id<trace::Call>, trace::Address>, std::uint32_t> rows;
    for (std::uint32_t row = 0; row < context.trace.copies.size(); ++row) {
        const trace::Copy& copy = context.trace.copies[row];
        if (copy.direction == trace::Direction::d2h)
            rows[{copy.call, context.subject.copies[row].host_address}] = row;
    }
    std::vector<TouchedDownload> all;
    for (const EarlyTouch& touch : context.trace.early_touches) {
        if (!touch.call) continue;
        const auto after = rows.upper_bound({touch.call, touch.address});
        const bool has_row = after != rows.begin() && std::prev(after)->first.first == touch.call;
        all.push_back({&touch, has_row ? std::optional(std::prev(after)->second) : std::nullopt});
    }
    return all;
}

/// Work that is queued behind a download may tell the CPU of its end through a flag in host memory, and the
/// guard sees no such wait.
class HostFlags {
public:
    explicit HostFlags(const trace::Trace& trace) : trace_(&trace) {
        for (const trace::HostPointer& pointer : trace.host_pointers) {
            if (const auto* call = trace.calls.find(pointer.call))
                queued_.emplace(trace.process_of(*call), call->span.start);
        }
    }

    [[nodiscard]] bool may_have_told_of(const EarlyTouch& touch) const {
        const trace::Call& download = trace_->calls[touch.call];
        const auto process = trace_->process_of(download);
        const auto next = queued_.upper_bound({process, download.span.start});
        return next != queued_.end() && *next < std::pair(process, touch.time);
    }

private:
    const trace::Trace* trace_;
    std::set<std::pair<Id<trace::Process>, Nanos>> queued_;
};

bool was_under_way(const trace::Trace& trace, const TouchedDownload& download) {
    return download.row && download.touch->time + clock_error < trace.copies[*download.row].span.end;
}

/// By the kind of touch and how its line is known.
std::vector<Statement> touching_lines(const trace::Trace& trace, std::span<const TouchedDownload> downloads,
                                      std::vector<Id<trace::Site>>& all_lines) {
    std::map<std::string, std::set<Id<trace::Site>>> lines;
    for (const auto& [touch, row] : downloads) {
        const auto site = trace.code.site_of(touch->stack);
        if (!site) continue;
        const trace::Stack& stack = trace.code.stacks[touch->stack];
        const bool is_inferred =
            touch->is_inferred && trace.code.frames[stack.frames.at(stack.site_depth)].is_python();
        const char* own = touch->access == trace::Access::read ? "read-by" : "written-by";
        lines[is_inferred ? "touched-by-a-worker" : own].insert(site);
        all_lines.push_back(site);
    }
    std::vector<Statement> statements;
    for (const auto& [id, sites] : lines) {
        // A line that was seen to read needs no inference.
        if (id == "touched-by-a-worker" && lines.contains("read-by") &&
            std::ranges::includes(lines.at("read-by"), sites))
            continue;
        statements.push_back({id, {{"lines", std::vector(sites.begin(), sites.end())}}});
    }
    if (statements.empty()) statements.push_back({"touched-by-unknown-code"});
    return statements;
}

void report_early_reads(FindingContext& context, Id<trace::Site> site,
                        std::span<const TouchedDownload> downloads) {
    const auto& trace = context.trace;
    CopyGroup group{.site = site};
    std::uint64_t under_way = 0;
    std::uint64_t reads = 0;
    for (const TouchedDownload& download : downloads) {
        if (download.row) group.rows.push_back(*download.row);
        under_way += was_under_way(trace, download) ? 1U : 0U;
        reads += download.touch->access == trace::Access::read ? 1U : 0U;
    }
    std::ranges::sort(group.rows);
    Finding finding = group.rows.empty() ? context.finding("early-read", downloads.front().touch->call)
                                         : context.finding("early-read", group);
    finding.usage.downloads = true;
    finding.summary = {reads > 0 ? "target-read-early" : "target-written-early",
                       {{"copies", CopyCount{.downloads = downloads.size()}}}};
    finding.evidence = touching_lines(trace, downloads, finding.related_sites);
    if (under_way > 0) finding.evidence.push_back({"touched-during-the-copy", {{"copies", under_way}}});
    if (under_way < group.rows.size())
        finding.evidence.push_back({"touched-with-no-wait", {{"copies", group.rows.size() - under_way}}});
    std::set<Id<trace::Site>> shown;
    for (const auto& [touch, row] : downloads) {
        if (touch->stack && shown.insert(trace.code.site_of(touch->stack)).second)
            finding.other_stacks.push_back(touch->stack);
    }
    context.report(std::move(finding), group);
}

void find_early_read(FindingContext& context) {
    const auto& trace = context.trace;
    if (trace.early_touches.empty()) return;
    const HostFlags flags(trace);
    std::map<Id<trace::Site>, std::vector<TouchedDownload>> by_site;
    std::map<Id<trace::Site>, std::uint64_t> excused;
    for (const TouchedDownload& download : touched_downloads(context)) {
        const auto site = trace.site_of(download.touch->call);
        if (!was_under_way(trace, download) && flags.may_have_told_of(*download.touch)) {
            ++excused[site];
        } else {
            by_site[site].push_back(download);
        }
    }
    for (const auto& [site, downloads] : by_site) report_early_reads(context, site, downloads);
    for (const auto& [site, count] : excused) {
        if (by_site.contains(site)) continue;
        context.findings.notes.push_back(
            {"wait-not-seen", site, {{"touched-after-a-flag", {{"copies", CopyCount{.downloads = count}}}}}});
    }
}

}  // namespace

Descriptor early_read() {
    return {.name = "early-read",
            .stage = Stage::mend_result,
            .find = find_early_read,
            .needs = {Capability::guarded_reads},
            .lesson = "device-pointer"};
}

}  // namespace pinscope::analysis::check
