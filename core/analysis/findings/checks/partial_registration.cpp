#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// The end of a request that overlaps its block without lying within it.
std::optional<trace::Address> straddling_end(const trace::Trace& trace, const trace::CopyRequest& request) {
    const auto* block = trace.blocks.find(request.block);
    if (block == nullptr || !request.call || !block->pinned_by ||
        trace.text(trace.calls[block->pinned_by].name) != "cuMemHostRegister")
        return std::nullopt;
    const trace::Address block_end = block->address + block->bytes.count;
    for (const trace::Address start : {request.source, request.destination}) {
        const trace::Address end = start + request.reach.count;
        if (start < block_end && end > block->address && (start < block->address || end > block_end))
            return start;
    }
    return std::nullopt;
}

void find_partial_registration(FindingContext& context) {
    const auto& trace = context.trace;
    std::map<trace::Id<trace::Site>, std::vector<const trace::CopyRequest*>> by_site;
    for (const auto& request : trace.requests) {
        if (straddling_end(trace, request)) by_site[trace.site_of(request.call)].push_back(&request);
    }
    if (by_site.empty()) return;
    std::map<trace::Id<trace::Site>, CopyGroup> copies_at;
    for (CopyGroup& group :
         context.by_site(context.open_copies([&](const trace::Copy& copy, const CopyFacts& /*facts*/) {
             return copy.request && straddling_end(trace, trace.requests[copy.request]);
         })))
        std::ranges::copy(group.rows, std::back_inserter(copies_at[group.site].rows));
    for (const auto& [site, requests] : by_site) {
        const auto failed = static_cast<std::uint64_t>(std::ranges::count_if(
            requests, [&](const auto* it) { return bool(trace.calls[it->call].error); }));
        const trace::CopyRequest& first = *requests.front();
        const trace::HostBlock& block = trace.blocks[first.block];
        Finding finding = context.finding("partial-registration", first.call);
        finding.allocation_site = context.subject.site_of(first.block);
        finding.summary = {failed > 0 ? "straddled-and-failed" : "straddled-and-slow",
                           {{"copies", requests.size()}, {"failed", failed}}};
        const trace::Address start = straddling_end(trace, first).value_or(0);
        const bool starts_before = start < block.address;
        const Bytes outside{starts_before ? block.address - start
                                          : start + first.reach.count - block.address - block.bytes.count};
        finding.evidence = {{starts_before ? "starts-before-the-range" : "runs-past-the-range",
                             {{"line", finding.allocation_site},
                              {"registered", block.bytes},
                              {"copied", first.reach},
                              {"outside", outside}}}};
        if (const auto error = trace.calls[first.call].error)
            finding.evidence.push_back({"copy-failed", {{"error", std::string(trace.text(error))}}});
        context.report(std::move(finding), copies_at[site]);
    }
}

}  // namespace

Descriptor partial_registration() {
    return {.name = "partial-registration",
            .stage = Stage::mend_call,
            .find = find_partial_registration,
            .needs = {Capability::host_addresses},
            .lesson = "flags"};
}

}  // namespace pinscope::analysis::check
