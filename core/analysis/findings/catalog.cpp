#include "core/analysis/findings/catalog.hpp"

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis {
namespace {

constexpr std::array<FindingInfo, 15> all_findings{{
    {"pageable-transfer", "still-pageable"},
    {"async-but-pageable", "still-pageable"},
    {"pinned-unused", "still-pageable"},
    {"copy-of-mapped", "zero-copy"},
    {"small-transfers", "cost-of-pinning"},
    {"sync-readback", "device-pointer"},
    {"pin-churn", "cost-of-pinning"},
    {"pinned-oversize", "cost-of-pinning"},
    {"partial-registration", "flags"},
    {"hidden-staging", "still-pageable"},
    {"no-overlap", "cost-of-pinning"},
    {"slow-link", "when-mapped-wins"},
    {"duplicate-transfer", "when-mapped-wins"},
    {"round-trip", "zero-copy"},
    {"host-buffer-race", "device-pointer"},
}};

/// PyTorch's profiler leaves out the driver API's copy calls, and any trace lacks those from before its
/// start. A check is given up if there are enough such copies to make its finding.
void list_what_needs_calls(Inquiry& inquiry) {
    const auto without_call = [&](auto test) {
        return inquiry
            .open_copies([&](const trace::Copy& copy, const CopyFacts& /*facts*/) {
                return !copy.call && copy.host_kind != trace::HostKind::managed && test(copy);
            })
            .size();
    };
    const auto why = [](std::size_t count) {
        return fmt::format(
            "{} of the copies that it looks at have no call in the trace: use `pinscope record`", count);
    };
    const auto tiny = without_call([](const trace::Copy& copy) { return copy.bytes <= tiny_copy; });
    if (tiny >= fewest_in_a_loop) inquiry.skip({"sync-readback", "small-transfers"}, why(tiny));
    const auto large = without_call([](const trace::Copy& copy) {
        return copy.bytes > tiny_copy && copy.host_kind == trace::HostKind::pinned;
    });
    if (large >= fewest_in_a_loop) inquiry.skip({"no-overlap"}, why(large));
}

void list_what_cannot_be_judged(Inquiry& inquiry) {
    const auto& recording = inquiry.subject.recording;
    const auto& copies = inquiry.trace.copies;
    if (copies.empty() && inquiry.trace.launches.empty() &&
        (inquiry.ledger.rows.empty() || !recording.is_complete() || recording.start.is_partial() ||
         recording.selection)) {
        const char* why_empty =
            recording.capture_never_fired() ? "the capture never fired" : "no GPU activity was recorded";
        for (const auto& finding : all_findings)
            inquiry.skip({finding.name.begin()},
                         recording.is_imported() ? "the trace holds no GPU activity: use `pinscope record`"
                                                 : why_empty);
    }
    if (!recording.has(trace::Capability::kernels))
        inquiry.skip({"small-transfers", "sync-readback", "no-overlap", "slow-link", "copy-of-mapped",
                      "hidden-staging"},
                     lacks_kernels);
    if (!recording.has(trace::Capability::host_addresses)) {
        inquiry.skip({"copy-of-mapped", "partial-registration", "hidden-staging"},
                     "an imported trace has no host addresses: use `pinscope record`");
    }
    if (!recording.has(trace::Capability::fingerprints)) {
        inquiry.skip({"duplicate-transfer", "round-trip", "host-buffer-race"},
                     "host data was not fingerprinted: use `pinscope record --deep`");
    }
    if (const std::string why = why_use_is_unknown(recording); !why.empty())
        inquiry.skip({"pinned-unused", "pinned-oversize"}, why);
    const auto all_across = [&](auto test) {
        return std::ranges::any_of(copies, crosses_link) &&
               std::ranges::all_of(copies,
                                   [&](const auto& copy) { return !crosses_link(copy) || test(copy); });
    };
    if (all_across([](const trace::Copy& copy) { return copy.host_kind == trace::HostKind::unknown; })) {
        inquiry.skip({"pageable-transfer", "async-but-pageable", "no-overlap", "slow-link"},
                     "this trace does not say whether host memory was pinned: on an NVIDIA GPU, use "
                     "`pinscope record`");
    }
    if (all_across([](const trace::Copy& copy) { return !copy.call; })) {
        inquiry.skip(
            {"pageable-transfer", "async-but-pageable", "sync-readback", "small-transfers", "no-overlap"},
            "the trace has no calls for its copies: trace the CPU's side too, or use `pinscope record`");
    }
    list_what_needs_calls(inquiry);
}

}  // namespace

std::span<const FindingInfo> finding_catalog() {
    return all_findings;
}

Findings find_faults(const Subject& subject, const Schedule& schedule,
                     const std::optional<TimeBudget>& budget, const Ledger& ledger) {
    Inquiry inquiry(subject, schedule, budget, ledger);
    list_what_cannot_be_judged(inquiry);
    // A copy goes to the first check that explains it, so a fix that removes it comes before one that speeds
    // it up.
    using namespace check;
    for (const auto run :
         {host_buffer_race, partial_registration, copy_of_mapped, round_trip, duplicate_transfer, pin_churn,
          hidden_staging, small_transfers, sync_readback, pageable_copies, slow_link, no_overlap,
          pinned_unused, pinned_oversize, waiting_notes}) {
        const bool needs_kernels = run == small_transfers || run == sync_readback || run == slow_link ||
                                   run == no_overlap || run == copy_of_mapped || run == hidden_staging;
        if (!needs_kernels || subject.recording.has(trace::Capability::kernels)) run(inquiry);
    }

    Findings findings = std::move(inquiry.findings);
    for (Finding& finding : findings.found) {
        finding.lesson = std::ranges::find(all_findings, finding.id, &FindingInfo::name)->lesson;
        std::erase_if(findings.not_evaluated,
                      [&](const NotEvaluated& check) { return check.id == finding.id; });
    }
    std::ranges::stable_sort(findings.found, std::greater(), [](const Finding& finding) {
        return std::tuple(finding.id == "host-buffer-race",
                          finding.id == "partial-registration" && !finding.saving,
                          finding.saving && !finding.limit, finding.saving);
    });
    return findings;
}

}  // namespace pinscope::analysis
