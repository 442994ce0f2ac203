#include "core/analysis/comparison.hpp"

#include <fmt/format.h>

#include <set>

#include "core/analysis/findings/catalog.hpp"
#include "core/analysis/site_matching.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using Status = FindingChange::Status;
using trace::Id;

std::map<Id<trace::Site>, LineChange::Side> copies_by_line(const RecordingAnalysis& recording) {
    std::map<Id<trace::Site>, LineChange::Side> lines;
    for (const SiteRow& row : recording.sites) {
        if (row.route) continue;
        auto& line = lines[row.site];
        line.site = row.site;
        line.copies += row.count;
        line.bytes += row.bytes.value_or(0_B);
        line.held += row.held ? row.held->total() : Nanos::zero();
    }
    return lines;
}

void compare_lines(Comparison& comparison, const std::vector<Id<trace::Site>>& matches) {
    auto later = copies_by_line(*comparison.after.recording);
    for (const auto& [site, side] : copies_by_line(*comparison.before.recording)) {
        const auto match = site && !matches[site.index] ? decltype(later)::node_type()
                                                        : later.extract(site ? matches[site.index] : site);
        comparison.lines.push_back({side, match ? match.mapped() : LineChange::Side{}});
    }
    for (const auto& [site, side] : later) comparison.lines.push_back({{}, side});
    std::ranges::stable_sort(comparison.lines, std::greater(), [](const LineChange& line) {
        return std::chrono::abs(line.before.held - line.after.held);
    });
}

bool ended_early(const format::Recording& recording) {
    return !recording.is_complete() || recording.has_failed();
}

bool only_the_later_ended_early(const Comparison& comparison) {
    return ended_early(comparison.after.recording->recording()) &&
           !ended_early(comparison.before.recording->recording());
}

/// One may then hold two steps where the other holds a hundred.
bool cover_different_parts(const Comparison& comparison) {
    const auto part_of = [](const Analysis& analysis) {
        const format::Recording& recording = analysis.recording->recording();
        return std::tuple(recording.start.is_partial(), recording.start.capture.text(), recording.start.delay,
                          recording.start.duration, recording.capture_never_fired());
    };
    const auto was_timed_by_hand = [](const Analysis& analysis) {
        return analysis.recording->recording().start.capture.kind == trace::CaptureTrigger::Kind::signal;
    };
    return part_of(comparison.before) != part_of(comparison.after) || was_timed_by_hand(comparison.after);
}

/// Whether a site is a copy wrapper's own line can differ between runs, so a finding there is known by the
/// line that copies.
std::pair<std::string, std::string_view> copying_line(const trace::Code& code, const Finding& finding) {
    for (const auto id :
         finding.stack ? code.stacks[finding.stack].frames : std::vector<Id<trace::Frame>>()) {
        const trace::Frame& frame = code.frames[id];
        if (frame.owner == trace::Owner::user && frame.line != 0 && !frame.is_python())
            return {frame.function, trim(code.source_at({frame.file, frame.line}))};
    }
    return {};
}

void warn_if_unlike(Comparison& comparison, const std::vector<Id<trace::Site>>& matches) {
    const auto& before = comparison.before.recording->recording();
    const auto& after = comparison.after.recording->recording();
    if (only_the_later_ended_early(comparison))
        comparison.warnings.emplace_back(
            "The later run failed or is incomplete, so it shows nothing to be fixed.");
    if (!matches.empty() && !after.trace->code.sites.empty() &&
        std::ranges::none_of(matches, [](Id<trace::Site> site) { return bool(site); }))
        comparison.warnings.emplace_back(
            "The runs have no line in common: they may be of different programs.");
    if (!before.priced_gpu().empty() && !after.priced_gpu().empty() &&
        before.priced_gpu() != after.priced_gpu())
        comparison.warnings.emplace_back(
            "The runs are from different GPUs, which alone changes their times.");
    if (cover_different_parts(comparison))
        comparison.warnings.emplace_back(
            fmt::format("The runs may hold different amounts of work, so {}, and a line is fixed only if its "
                        "copies are of another kind.",
                        comparison.time ? "only their steps are compared" : "no saving is given"));
    for (const auto& [name, run] : {std::pair("Before: ", &before), {"After: ", &after}}) {
        if (run->capture_never_fired())
            comparison.warnings.push_back(name +
                                          run->start.capture.describe_silence(run->start.has_time_limit()));
    }
    const auto was_boosted = [](const format::Recording& run) {
        return std::ranges::any_of(run.trace->calls, &trace::Call::is_boosted);
    };
    if (was_boosted(before) != was_boosted(after))
        comparison.warnings.push_back(
            fmt::format("Only the {} run was boosted, which alone makes its pageable copies faster.",
                        was_boosted(before) ? "earlier" : "later"));
    if (before.start.light != after.start.light)
        comparison.warnings.emplace_back(
            "Only one run was recorded with --light, which alone makes it a little faster.");
}

struct LineCopies {
    std::multiset<std::tuple<trace::Direction, trace::HostKind, std::uint64_t, std::optional<Bytes>>> rows;
    Nanos held{};
};

std::map<Id<trace::Site>, LineCopies> rows_by_line(const Analysis& analysis) {
    std::map<Id<trace::Site>, LineCopies> lines;
    for (const SiteRow& row : analysis.recording->sites) {
        lines[row.site].rows.emplace(row.direction, row.host_kind, row.count, row.bytes);
        lines[row.site].held += row.held ? row.held->total() : row.device_time;
    }
    return lines;
}

/// Whether a finding that is gone has only slipped under its threshold: its fix would have changed the line's
/// copies, and they are as they were.
bool is_untouched(const FindingChange& change, const LineCopies& earlier, const LineCopies& later) {
    return change.site_after && descriptor_of(change.id()).fix_changes_copies && earlier.rows == later.rows &&
           later.held > earlier.held * 3 / 4;
}

bool copies_in_the_same_way(const LineCopies& earlier, const LineCopies& later) {
    return std::ranges::all_of(earlier.rows, [&](const auto& row) {
        return later.rows.empty() || std::ranges::any_of(later.rows, [&](const auto& it) {
                   return std::get<0>(it) == std::get<0>(row) && std::get<1>(it) == std::get<1>(row);
               });
    });
}

/// A framework may pin more than the fix needs: that is the usual cause of a shortfall.
void explain_pinning(Comparison& comparison) {
    const auto pinning_time = [](const Analysis& analysis) {
        Nanos time{};
        for (const LedgerRow& row : analysis.recording->ledger.rows) time += row.pinning_time;
        return time;
    };
    const Nanos extra = pinning_time(comparison.after) - pinning_time(comparison.before);
    if (!comparison.predicted || extra < *comparison.predicted / 5 ||
        comparison.time->saved > *comparison.predicted * 4 / 5)
        return;
    comparison.headline +=
        fmt::format(" The later run spent {} more on pinning, with {} locked at most.",
                    format_duration(extra), format_bytes(comparison.after.recording->ledger.peak));
}

/// Each copy goes to one finding, so mending that may uncover another that was there all along.
std::string finding_that_hid(const Finding& finding, const std::vector<FindingChange>& changes,
                             std::map<Id<trace::Site>, LineCopies>& earlier_lines, const LineCopies& later) {
    const auto hider = std::ranges::find_if(changes, [&](const FindingChange& it) {
        return it.status == Status::fixed && finding.site && it.site_after == finding.site &&
               descriptor_of(it.id()).stage < descriptor_of(finding.id).stage &&
               descriptor_of(finding.id).stage == Stage::pin &&
               copies_in_the_same_way(later, earlier_lines[it.before->site]) &&
               !earlier_lines[it.before->site].rows.empty();
    });
    return hider != changes.end() ? hider->id() : "";
}

/// The later run's findings, each of which may be taken for one of the earlier run's.
class LaterFindings {
public:
    LaterFindings(const Comparison& comparison, const std::vector<Id<trace::Site>>& matches)
        : earlier_(&*comparison.before.recording),
          later_(&*comparison.after.recording),
          matches_(&matches),
          may_be_wrapped_(has_wrapper(*earlier_) || has_wrapper(*later_)) {
        for (const Finding& finding : earlier_->findings.found)
            earlier_keys_.emplace(finding.id, finding.site);
        for (const Finding& finding : later_->findings.found)
            unmatched_.emplace(Key(finding.id, finding.site), &finding);
    }

    /// Null if there is none like it.
    const Finding* take_match(const Finding& earlier) {
        auto same = at_line(earlier.id, earlier.site);
        if (same == unmatched_.end() && may_be_wrapped_)
            same = std::ranges::find_if(
                unmatched_, [&](const auto& it) { return is_across_a_wrapper(earlier, *it.second); });
        // A cause over several lines is named by another of them once the first is mended.
        for (const auto site : earlier.related_sites) {
            if (same == unmatched_.end() && site && !earlier_keys_.contains({earlier.id, site}))
                same = at_line(earlier.id, site);
        }
        return same != unmatched_.end() ? unmatched_.extract(same).mapped() : nullptr;
    }

    /// In their order.
    [[nodiscard]] std::set<const Finding*> left() const {
        std::set<const Finding*> findings;
        for (const auto& [key, finding] : unmatched_) findings.insert(finding);
        return findings;
    }

private:
    using Key = std::pair<std::string, Id<trace::Site>>;
    using Unmatched = std::multimap<Key, const Finding*>;

    static bool has_wrapper(const RecordingAnalysis& recording) {
        return std::ranges::any_of(recording.trace().code.stacks, &trace::Stack::is_wrapped);
    }

    Unmatched::iterator at_line(const std::string& id, Id<trace::Site> earlier) {
        const Key key(id, earlier ? (*matches_)[earlier.index] : earlier);
        const auto first = unmatched_.lower_bound(key);
        return bool(key.second) == bool(earlier) && first != unmatched_.end() && first->first == key
                   ? first
                   : unmatched_.end();
    }

    [[nodiscard]] bool is_across_a_wrapper(const Finding& earlier, const Finding& later) const {
        const trace::Code& earlier_code = earlier_->trace().code;
        const trace::Code& later_code = later_->trace().code;
        return earlier.id == later.id && earlier.stack && later.stack &&
               earlier_code.stacks[earlier.stack].is_wrapped != later_code.stacks[later.stack].is_wrapped &&
               copying_line(earlier_code, earlier) == copying_line(later_code, later);
    }

    const RecordingAnalysis* earlier_;
    const RecordingAnalysis* later_;
    const std::vector<Id<trace::Site>>* matches_;
    bool may_be_wrapped_;
    std::set<Key> earlier_keys_;
    Unmatched unmatched_;
};

void compare_findings(Comparison& comparison, const std::vector<Id<trace::Site>>& matches) {
    const Findings& before = comparison.before.recording->findings;
    const Findings& after = comparison.after.recording->findings;
    LaterFindings later(comparison, matches);
    auto earlier_lines = rows_by_line(comparison.before);
    auto later_lines = rows_by_line(comparison.after);
    const bool ended_too_early = only_the_later_ended_early(comparison);
    const bool are_unlike = cover_different_parts(comparison);
    for (const Finding& finding : before.found) {
        FindingChange change{.before = finding,
                             .site_after = finding.site ? matches[finding.site.index] : Id<trace::Site>{}};
        if (const Finding* same = later.take_match(finding)) {
            change.site_after = same->site;
            change.status = Status::remains;
            change.after = *same;
        } else if (after.why_not_evaluated(finding.id) != nullptr || ended_too_early ||
                   (are_unlike &&
                    copies_in_the_same_way(earlier_lines[finding.site], later_lines[change.site_after])) ||
                   is_untouched(change, earlier_lines[finding.site], later_lines[change.site_after])) {
            change.status = Status::unknown;
        } else if (finding.saving) {
            comparison.predicted = comparison.predicted.value_or(Nanos::zero()) + *finding.saving;
        }
        comparison.findings.push_back(std::move(change));
    }
    for (const Finding* finding : later.left()) {
        const NotEvaluated* unchecked = before.why_not_evaluated(finding->id);
        const bool is_too_old = unchecked != nullptr && unchecked->is_too_old;
        std::string hidden_by =
            finding_that_hid(*finding, comparison.findings, earlier_lines, later_lines[finding->site]);
        comparison.findings.push_back(
            {.status = is_too_old || !hidden_by.empty() ? Status::unknown : Status::appeared,
             .after = *finding,
             .site_after = finding->site,
             .hidden_by = std::move(hidden_by)});
    }
    std::ranges::stable_sort(comparison.findings, {}, &FindingChange::status);
}

std::string describe_change(const Comparison& comparison) {
    const RunChange& time = *comparison.time;
    std::string text =
        fmt::format("{} went from {} to {}", time.is_by_step ? "A step" : "Without start-up, the run",
                    format_duration(time.before), format_duration(time.after));
    const std::string predicted =
        comparison.predicted ? format_duration(*comparison.predicted) + " was predicted" : "";
    const bool gained_once =
        comparison.predicted && time.saved > time.noise * static_cast<std::int64_t>(time.steps);
    if (time.is_level() && gained_once)
        return fmt::format("{}, which is level. Outside the steps, {} was saved, where {}.", text,
                           format_duration(time.saved), predicted);
    if (time.is_level())
        return fmt::format("{}, which is level: within the noise of {}{}.", text, format_duration(time.noise),
                           predicted.empty() ? "" : ". A saving of " + predicted);
    const char* lost = time.after < time.before ? "lost all the same, outside the steps," : "lost";
    return fmt::format(
        "{}, {} times as {}: {} {}{}{}.", text, format_number(time.ratio()),
        time.after < time.before ? "fast" : "long", format_duration(std::chrono::abs(time.saved)),
        time.saved >= Nanos::zero() ? "saved" : lost,
        time.is_by_step ? " over the earlier run's " + counted(time.steps, "step", "steps") : "",
        predicted.empty() || time.is_slower() ? "" : ", where " + predicted);
}

void compare_recordings(Comparison& comparison) {
    const RecordingAnalysis& before = *comparison.before.recording;
    const RecordingAnalysis& after = *comparison.after.recording;
    const auto matches = match_sites(before.trace().code, after.trace().code);
    compare_findings(comparison, matches);
    compare_lines(comparison, matches);
    const auto has_gained = [](const FindingChange& change) {
        return change.status == Status::fixed && change.before->saving;
    };
    const bool fixed_outside_steps = std::ranges::any_of(comparison.findings, [&](const FindingChange& it) {
        return has_gained(it) && !it.before->saving_per_step;
    });
    if (!only_the_later_ended_early(comparison))
        comparison.time =
            change_between(before, after, !cover_different_parts(comparison), fixed_outside_steps);
    if (before.steps && after.steps && comparison.time && !comparison.time->is_by_step)
        comparison.warnings.push_back(
            fmt::format("The runs' steps are unlike, {} against {}, so the runs are compared whole. That is "
                        "fair only if they do the same work.",
                        before.steps->all.size(), after.steps->all.size()));
    warn_if_unlike(comparison, matches);
    for (const auto& warning : before.warnings) comparison.warnings.push_back("Before: " + warning.text);
    for (const auto& warning : after.warnings) comparison.warnings.push_back("After: " + warning.text);

    const auto count = [&](Status status) {
        return std::ranges::count(comparison.findings, status, &FindingChange::status);
    };
    const auto unseen_before = std::ranges::count_if(comparison.findings, &FindingChange::is_beyond_baseline);
    const auto unproven = count(Status::unknown) - unseen_before;
    comparison.headline = fmt::format(
        "{} {}, {} new, {} still there{}{}.", count(Status::fixed), comparison.word_for_fixed(),
        count(Status::appeared), count(Status::remains),
        unproven > 0 ? fmt::format(", {} not shown to be fixed", unproven) : "",
        unseen_before > 0 ? fmt::format(", {} that the earlier run could not show", unseen_before) : "");
    if (!comparison.time) return;
    comparison.headline = describe_change(comparison) + " Findings: " + comparison.headline;
    explain_pinning(comparison);
    // Two runs show what all the changes gained together, and nothing of each one's share.
    if (std::ranges::count_if(comparison.findings, has_gained) == 1)
        std::ranges::find_if(comparison.findings, has_gained)->realised = comparison.time->saved;
}

void compare_labs(Comparison& comparison) {
    const LabAnalysis& after = comparison.after.labs.front();
    const LabAnalysis& before = comparison.before.labs.front();
    for (const LabRow& row : before.rows) {
        const auto same =
            std::ranges::find(after.rows, row.point.asked, [](const LabRow& it) { return it.point.asked; });
        if (same == after.rows.end() || row.point.wrong_result || same->point.wrong_result) continue;
        std::string verdict = is_clearly_faster(same->point, row.point) ? "faster" : "level";
        if (is_clearly_faster(row.point, same->point)) verdict = "slower";
        comparison.points.push_back({row.point.asked, row.gb_per_s(), same->gb_per_s(), std::move(verdict)});
    }
    const auto count = [&](const char* verdict) {
        return std::ranges::count(comparison.points, verdict, &PointChange::verdict);
    };
    comparison.headline = fmt::format("Of {} in both runs: {} faster, {} slower, {} level.",
                                      counted(comparison.points.size(), "point", "points"), count("faster"),
                                      count("slower"), count("level"));
    if (const auto alone = before.rows.size() + after.rows.size() - 2 * comparison.points.size(); alone > 0) {
        comparison.warnings.push_back(counted(alone, "point is", "points are") +
                                      " in one run only, or wrong, and left out.");
    }
}

}  // namespace

Comparison compare(Analysis before, Analysis after) {
    Comparison comparison{.before = std::move(before), .after = std::move(after)};
    if (comparison.before.recording && comparison.after.recording) {
        compare_recordings(comparison);
    } else if (!comparison.before.recording && !comparison.after.recording &&
               !comparison.before.labs.empty() && !comparison.after.labs.empty()) {
        compare_labs(comparison);
    } else {
        throw InputError("one of these is a lab run and the other a program's trace: compare two of a kind");
    }
    return comparison;
}

}  // namespace pinscope::analysis
