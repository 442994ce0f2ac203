#include <set>

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::check {
namespace {

void find_duplicate_transfer(FindingContext& context) {
    const auto& trace = context.trace;
    const SameData& data = context.same_data();
    std::map<std::pair<SameData::Key, std::uint32_t>, std::vector<std::uint32_t>> by_data_and_device;
    for (const std::uint32_t row :
         context.open_copies([](const trace::Copy& copy, const CopyFacts& /*facts*/) {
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
    for (CopyGroup& group : context.by_site(repeats)) {
        const GroupSums sum = context.sums(group);
        Candidate& candidate =
            candidates.emplace_back(context.candidate("duplicate-transfer", std::move(group)));
        for (const std::uint32_t row : candidate.copies.rows) context.send_only(row, 0_B, candidate.edits);
        candidate.finding.summary = {"sent-before", {{"copies", sum.copies}, {"bytes", sum.bytes}}};
        candidate.finding.evidence = {{"equal-fingerprints"}};
        std::set<SameData::Key> contents;
        for (const std::uint32_t row : candidate.copies.rows) contents.insert(*data.key_of(row));
        if (contents.size() == 1) continue;
        Bytes all;
        for (const auto& [process, hash, bytes] : contents) all += bytes;
        candidate.finding.fix_detail = {"several-arrays-to-keep",
                                        {{"arrays", contents.size()}, {"bytes", all}}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor duplicate_transfer() {
    return {.name = "duplicate-transfer",
            .stage = Stage::send_once,
            .find = find_duplicate_transfer,
            .needs = {Capability::fingerprints, need::undisturbed_times},
            .needs_to_be_sure = {need::comparable_uploads},
            .lesson = "when-mapped-wins",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
