#include <set>

#include "core/analysis/findings/checks.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::check {

void duplicate_transfer(Inquiry& inquiry) {
    const auto& trace = inquiry.trace;
    if (trace.fingerprints.empty()) return;
    const SameData data(inquiry);
    std::map<std::pair<SameData::Key, std::uint32_t>, std::vector<std::uint32_t>> by_data_and_device;
    for (const std::uint32_t row :
         inquiry.open_copies([](const trace::Copy& copy, const CopyFacts& /*facts*/) {
             return copy.direction == trace::Direction::h2d;
         })) {
        if (const auto key = data.key_of(row))
            by_data_and_device[{*key, trace.streams[trace.copies[row].stream].device}].push_back(row);
    }
    constexpr std::size_t again_and_again = 3;
    std::vector<std::uint32_t> repeats;
    for (const auto& [key, rows] : by_data_and_device) {
        if (rows.size() >= again_and_again) repeats.insert(repeats.end(), rows.begin() + 1, rows.end());
    }
    std::ranges::sort(repeats);

    std::vector<Candidate> candidates;
    for (CopyGroup& group : inquiry.by_site(repeats)) {
        const GroupSums sum = inquiry.sums(group);
        Candidate& candidate =
            candidates.emplace_back(inquiry.candidate("duplicate-transfer", std::move(group)));
        for (const std::uint32_t row : candidate.copies.rows) candidate.edits.copies.push_back({.copy = row});
        candidate.finding.summary = fmt::format("{} sent bytes that had been uploaded before: {} in all.",
                                                sum.noun, format_bytes(sum.bytes));
        candidate.finding.evidence = {
            "Their fingerprints equal an earlier upload's. Whether a kernel had changed the GPU's copy is "
            "not known."};
        std::set<SameData::Key> contents;
        for (const std::uint32_t row : candidate.copies.rows) contents.insert(*data.key_of(row));
        if (contents.size() == 1) continue;
        Bytes all;
        for (const auto& [process, hash, bytes] : contents) all += bytes;
        candidate.finding.fix_detail = fmt::format(
            "This line sends {} different arrays, so do not just move it out of its loop: each needs a place "
            "of its own "
            "on the GPU, {} in all. For each of them:",
            contents.size(), format_bytes(all));
    }
    inquiry.weigh(std::move(candidates));
}

}  // namespace pinscope::analysis::check
