#include "core/analysis/findings/checks.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::check {

void round_trip(Inquiry& inquiry) {
    const auto& trace = inquiry.trace;
    if (trace.fingerprints.empty()) return;
    const SameData data(inquiry);
    std::map<SameData::Key, std::uint32_t> on_the_host;
    std::map<std::uint32_t, std::uint32_t> download_of;
    std::vector<std::uint32_t> uploads;
    for (const std::uint32_t row : inquiry.open_copies([](const auto&... /*any*/) { return true; })) {
        const auto key = data.key_of(row);
        if (!key) continue;
        if (trace.copies[row].direction == trace::Direction::d2h) {
            on_the_host[*key] = row;
        } else if (const auto download = on_the_host.extract(*key)) {
            download_of[uploads.emplace_back(row)] = download.mapped();
        }
    }

    std::vector<Candidate> candidates;
    for (CopyGroup& group : inquiry.by_site(uploads)) {
        const GroupSums up = inquiry.sums(group);
        const auto download_site = inquiry.subject.copies[download_of[group.rows.front()]].site;
        for (std::size_t at = 0; at < up.count; ++at) group.rows.push_back(download_of[group.rows[at]]);
        std::ranges::sort(group.rows);
        Candidate& candidate = candidates.emplace_back(inquiry.candidate("round-trip", std::move(group)));
        for (const std::uint32_t row : candidate.copies.rows) candidate.edits.copies.push_back({.copy = row});
        candidate.finding.summary =
            fmt::format("{} came down from the GPU and went up again unchanged, in {}.",
                        format_bytes(up.bytes), counted(up.count, "round trip", "round trips"));
        candidate.finding.evidence = {
            fmt::format("The data has the fingerprint of a download by {}.", inquiry.label(download_site)),
            fmt::format("The saving counts both ways. If the CPU has to read the data, only the uploads go: "
                        "they took {}.",
                        format_duration(std::max(up.device_time, up.held.total() - up.held.waiting)))};
    }
    inquiry.weigh(std::move(candidates));
}

}  // namespace pinscope::analysis::check
