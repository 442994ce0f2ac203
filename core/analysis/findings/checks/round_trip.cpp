#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::check {
namespace {

void find_round_trip(FindingContext& context) {
    const auto& trace = context.trace;
    const SameData& data = context.same_data();
    std::map<SameData::Key, std::uint32_t> on_the_host;
    std::map<std::uint32_t, std::uint32_t> download_of;
    std::vector<std::uint32_t> uploads;
    for (const std::uint32_t row : context.open_copies([](const auto&... /*any*/) { return true; })) {
        const auto key = data.key_of(row);
        if (!key) continue;
        if (trace.copies[row].direction == trace::Direction::d2h) {
            on_the_host[*key] = row;
        } else if (const auto download = on_the_host.extract(*key)) {
            download_of[uploads.emplace_back(row)] = download.mapped();
        }
    }

    std::vector<Candidate> candidates;
    for (CopyGroup& group : context.by_site(uploads)) {
        const GroupSums up = context.sums(group);
        const auto download_site = context.subject.copies[download_of[group.rows.front()]].site;
        for (std::size_t at = 0; at < up.count; ++at) group.rows.push_back(download_of[group.rows[at]]);
        std::ranges::sort(group.rows);
        Candidate& candidate = candidates.emplace_back(context.candidate("round-trip", std::move(group)));
        for (const std::uint32_t row : candidate.copies.rows) context.send_only(row, 0_B, candidate.edits);
        candidate.finding.summary = {"came-back-unchanged", {{"bytes", up.bytes}, {"trips", up.count}}};
        candidate.finding.evidence = {
            {"fingerprint-of-a-download", {{"line", download_site}}},
            {"saving-of-both-ways",
             {{"uploading", std::max(up.device_time, up.held.total() - up.held.waiting)}}}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor round_trip() {
    return {.name = "round-trip",
            .stage = Stage::keep_on_gpu,
            .find = find_round_trip,
            .needs = {Capability::fingerprints, need::undisturbed_times},
            .lesson = "zero-copy"};
}

}  // namespace pinscope::analysis::check
