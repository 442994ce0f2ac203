#include "core/report/answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/advice/bottleneck_advice.hpp"
#include "core/analysis/coverage.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

using analysis::Part;
using analysis::RecordingAnalysis;
using Loader = analysis::Activity::Loader;

/// Transfers that hold less than one part in so many are not what to work on first.
constexpr int notable_part = 10;
/// A cause with advice of its own goes before a finding that saves less than one part in so many of its time.
constexpr int outweighed_part = 4;

/// The one that holds most of the host's part, or the loader that sets the pace; null if there is none.
const analysis::HostCause* main_host_cause(const analysis::TimeBudget& budget) {
    const auto loader =
        std::ranges::find_if(budget.host, [](const auto& it) { return it.loader != Loader::none; });
    if (budget.is_paced() && loader != budget.host.end()) return &*loader;
    if (budget.host.empty()) return nullptr;
    const analysis::HostCause& first = budget.host.front();
    return (first.site || first.range || first.loader != Loader::none) &&
                   2 * first.time >= budget.parts[Part::host]
               ? &first
               : nullptr;
}

bool is_mostly_collectives(const analysis::TimeBudget& budget) {
    return 2 * budget.in_collectives > budget.parts[Part::kernels];
}

bool may_be_the_link(const analysis::TimeBudget& budget) {
    return 2 * (budget.in_mapped_kernels - budget.in_collectives) > budget.parts[Part::kernels];
}

/// A part as the subject of a sentence, with its time.
std::pair<std::string, Nanos> subject_of(const RecordingAnalysis& recording, Part part) {
    const analysis::TimeBudget& budget = *recording.budget;
    if (const auto* cause = part == Part::host ? main_host_cause(budget) : nullptr)
        return {cause_name(recording, *cause), cause->time};
    if (part == Part::kernels && is_mostly_collectives(budget))
        return {"collectives between ranks", budget.in_collectives};
    if (part == Part::kernels && may_be_the_link(budget))
        return {"kernels that were given host memory", budget.in_mapped_kernels};
    return {std::string(part_in_words(part)), budget.programs_own(part)};
}

bool is_mean_unlike_median(const analysis::Steps& steps) {
    return std::chrono::abs(steps.mean() - steps.median()) > steps.mean() / 10;
}

std::string length_of(const RecordingAnalysis& recording) {
    const auto& selection = recording.recording().selection;
    if (!recording.steps)
        return fmt::format("Nothing repeats{}, so the work counts as one step, of {}.",
                           selection ? " in " + selection->label : "",
                           format_duration(recording.budget->parts.total()));
    const Nanos mean = recording.steps->mean();
    const Nanos median = recording.steps->median();
    if (selection && recording.steps->all.size() == 1)
        return fmt::format("Step {} takes {}.", recording.steps->first_number, format_duration(mean));
    const std::string step = selection ? fmt::format("In {}, a step", selection->label) : "A step";
    return is_mean_unlike_median(*recording.steps)
               ? fmt::format("{} takes {} on average, and the median one {}.", step, format_duration(mean),
                             format_duration(median))
               : fmt::format("{} takes {}.", step, format_duration(mean));
}

bool transfers_matter(const analysis::TimeBudget& budget) {
    return !budget.is_paced() && budget.parts[Part::transfers] * notable_part >= budget.parts.total();
}

std::string host_advice(const RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    const analysis::HostCause* cause = main_host_cause(budget);
    // Where no cause holds most of it, a loader that holds a good part is still the one to begin with.
    for (const analysis::HostCause& other : budget.host) {
        if (cause == nullptr && other.loader != Loader::none &&
            outweighed_part * other.time >= budget.parts[Part::host])
            cause = &other;
    }
    if (cause != nullptr && cause->loader == Loader::from_workers)
        return "give the loader more workers (num_workers), or make a sample cheaper to prepare. Its workers "
               "cannot keep up.";
    if (cause != nullptr && cause->loader != Loader::none)
        return "give the loader workers (num_workers). It prepares each batch on the thread that feeds the "
               "GPU.";
    if (budget.is_paced())
        return "make its input come faster. The program waits for a queue, a pipe or a socket.";
    if (cause != nullptr && 2 * cause->waiting > cause->time)
        return fmt::format("find what {} waits for. The thread sleeps there, and the GPU with it.",
                           cause_name(recording, *cause));
    if (cause != nullptr)
        return fmt::format(
            "move {} to another thread or process, or do it less often. The GPU is idle meanwhile.",
            cause_name(recording, *cause));
    return recording.recording().has(trace::Capability::host_samples)
               ? "move work off the thread that feeds the GPU. No one line holds most of it: see where the "
                 "GPU was idle."
               : "run `pinscope record`, which samples the host and names its lines. This trace does not say "
                 "what the host did.";
}

std::string kernel_advice(const RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    if (is_mostly_collectives(budget))
        return "find the slowest rank, since a collective's time includes waiting for it; then overlap "
               "communication with compute.";
    if (may_be_the_link(budget))
        return "record with --link, which shows what those kernels pull over the link. Data that is read "
               "twice is better copied to the GPU.";
    if (!budget.longest_kernel)
        return "do less work on the GPU: its copies and fills within its own memory take most of the time.";
    return fmt::format(
        "look at {} in a kernel profiler, such as Nsight Compute. It takes {:.0f}% of the time.",
        shortened(short_function_name(std::string(recording.trace().text(budget.longest_kernel))), 70),
        100 * as_double(budget.in_longest_kernel) / as_double(budget.parts.total()));
}

std::string advice_on(const RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    if (const auto& found = recording.findings.found;
        !found.empty() && analysis::descriptor_of(found.front().id).stage == analysis::Stage::mend_result) {
        return fmt::format("fix {}{}, which can give wrong results.", found.front().id,
                           found.front().site ? " at " + recording.label(found.front().site) : "");
    }
    if (const auto* fix = first_fix(recording))
        return fmt::format("fix {}{}, which saves {}.", fix->id,
                           fix->site ? " at " + recording.label(fix->site) : "", saving_of(*fix));
    if (recording.findings.is_slowed_by_the_guard)
        return "record it without --guard-reads, to see where the time goes.";
    switch (budget.bottleneck) {
        case Part::kernels: return kernel_advice(recording);
        case Part::host: return host_advice(recording);
        case Part::transfers:
            return fmt::format(
                "move fewer bytes{}, or keep the data on the GPU. No check found a faster way that pays.",
                budget.longest_transfer_site ? " at " + recording.label(budget.longest_transfer_site) : "");
        case Part::launches:
            return fmt::format(
                "launch less, with a CUDA graph, fused kernels or larger batches. {} launches {}, which run "
                "for {:.0f}% of the time.",
                recording.steps ? "A step" : "It",
                counted(budget.kernels / static_cast<std::uint64_t>(recording.steady_step_count()), "kernel",
                        "kernels"),
                std::min(100.0, 100 * as_double(budget.kernels_ran) / as_double(budget.parts.total())));
        case Part::unknown: break;
    }

    return recording.recording().is_imported() ? "run `pinscope record`, which shows what each wait was for."
                                               : "see whether another process uses the GPU: work began late, "
                                                 "for no reason that the trace shows.";
}

}  // namespace

const analysis::Finding* first_fix(const RecordingAnalysis& recording) {
    const auto& found = recording.findings.found;
    const auto first = std::ranges::find_if(found, [](const auto& it) { return it.saving.has_value(); });
    if (first == found.end()) return nullptr;
    if (recording.budget->bottleneck == Part::transfers) return &*first;
    if (*first->saving * notable_part < recording.budget->parts.total()) return nullptr;
    const auto held = advice::bottleneck_advice(recording);
    return held.empty() || *first->saving * outweighed_part >= held.front().time ? &*first : nullptr;
}

std::string_view part_in_words(Part part) {
    constexpr std::array names{"kernels", "transfers", "launching work", "host work",
                               "something that the trace does not show"};
    return names.at(static_cast<std::size_t>(part));
}

std::string lost_time_of(const RecordingAnalysis& recording) {
    if (!recording.budget || recording.findings.is_slowed_by_the_guard) return {};
    const analysis::TimeBudget& budget = *recording.budget;
    const Nanos whole = budget.parts.total() - budget.in_tracer;
    const Nanos lost = whole - std::max(budget.kernels_ran, budget.parts[Part::kernels]);
    if (2 * notable_part * lost <= whole)
        return "The GPU is at work for over 95% of the time, so little is lost between its kernels.";
    std::vector<Part> parts(analysis::all_parts.begin() + 1, analysis::all_parts.end());
    std::ranges::stable_sort(parts, std::greater(), [&](Part it) { return budget.programs_own(it); });
    std::vector<std::string> names;
    for (const Part part : parts) {
        if (names.empty() || notable_part * budget.programs_own(part) >= lost)
            names.emplace_back(part_in_words(part));
    }
    return fmt::format("{:.0f}% of the time is lost: for {}{}, the GPU runs no kernel, and waits for {}.",
                       std::floor(100 * as_double(lost) / as_double(whole)),
                       format_duration(lost / recording.steady_step_count()),
                       recording.steps ? " of a step" : "", join_as_prose(names));
}

std::string cause_name(const RecordingAnalysis& recording, const analysis::HostCause& cause) {
    if (cause.loader != Loader::none) return "the data loader";
    if (cause.range) return fmt::format("the range '{}'", shortened(recording.trace().text(cause.range), 50));
    if (!cause.site) return "host work";
    const auto* inside = recording.trace().code.frames.find(cause.inside);
    return inside != nullptr && inside->is_python()
               ? fmt::format("{}() at {}", shortened(inside->function, 50), recording.label(cause.site))
               : "host work at " + recording.label(cause.site);
}

std::string answer_of(const RecordingAnalysis& recording) {
    if (!recording.budget && !recording.recording().has(trace::Capability::kernels) &&
        !recording.sites.empty())
        return (recording.steps ? length_of(recording) + ' ' : "") +
               "Kernels were not recorded, so what holds the run up is not known.";
    if (!recording.budget) return {};
    if (recording.findings.is_slowed_by_the_guard)
        return "--guard-reads slowed this run too much to tell what holds it up.";
    const analysis::TimeBudget& budget = *recording.budget;
    const auto time = [&](Nanos whole) { return format_duration(whole / recording.steady_step_count()); };
    const Nanos transfers = budget.parts[Part::transfers];
    const Part other = budget.bottleneck != Part::transfers
                           ? budget.bottleneck
                           : std::ranges::max(analysis::all_parts, {}, [&](Part it) {
                                 return it != Part::transfers ? budget.programs_own(it) : Nanos::min();
                             });
    const auto [name, other_time] = subject_of(recording, other);
    if (budget.bottleneck == Part::transfers || transfers_matter(budget))
        return fmt::format("{} Transfers hold it up for {}; {} for {}.", length_of(recording),
                           time(transfers), name, time(other_time));
    const bool is_unclear = other == Part::unknown || (other == Part::kernels && may_be_the_link(budget));
    std::string split = fmt::format(
        "{} Of {}, {} goes on {}, and {} on {}.", length_of(recording),
        recording.steps && is_mean_unlike_median(*recording.steps) ? "the average" : "that", time(other_time),
        name, transfers > Nanos::zero() ? time(transfers) : "none", is_unclear ? "copies" : "transfers");
    // The host's part may then be a framework's staging, which is part of a transfer.
    const bool may_be_staging =
        other == Part::host && analysis::copies_of_earlier_blocks(recording.recording()) > 0;
    if (is_unclear || may_be_staging || first_fix(recording) != nullptr) return split;
    if (budget.is_paced() && transfers > other_time)
        split += " Its input sets the pace, so faster transfers would only lengthen the wait for it.";
    const bool has_savings = std::ranges::any_of(
        recording.findings.found, [](const auto& it) { return it.saving_per_step.has_value(); });
    return fmt::format("Transfers are not the {}problem: the run is held up by {}. {}",
                       has_savings ? "main " : "", name, split);
}

std::string first_advice(const RecordingAnalysis& recording) {
    return recording.budget ? "First, " + advice_on(recording) : "";
}

}  // namespace pinscope::report
