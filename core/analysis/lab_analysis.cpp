#include "core/analysis/lab_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

std::string provenance_of(const lab::RunStart& start) {
    const std::string where = fmt::format("{} on {}", day_of(start.date), describe(start.machine));
    return start.bundled
               ? fmt::format("Recorded {}. It comes with pinscope, and is not from this machine.", where)
               : fmt::format("Measured {}.", where);
}

std::optional<std::string> describe_ending(const lab::Run& run) {
    const std::string kept =
        fmt::format("{} of {} planned", counted(run.points.size(), "point", "points"), run.start.planned);
    switch (run.end.outcome) {
        case lab::Outcome::complete: return std::nullopt;
        case lab::Outcome::cancelled: return fmt::format("The run was cancelled, and holds {}.", kept);
        case lab::Outcome::failed:
            return fmt::format("The run failed, and holds {}: {}.", kept, run.end.reason);
        case lab::Outcome::cut_off: break;
    }
    return fmt::format("The run is incomplete: it holds {}.", kept);
}

void note_faults(const LabRow& row, std::vector<std::string>& notes) {
    const auto& point = row.point;
    if (point.wrong_result) {
        notes.push_back(fmt::format("Wrong result for {}: {}.", point.asked.label(), *point.wrong_result));
    }
    if (point.traced && point.traced->trace.lost_records > 0) {
        notes.push_back(fmt::format("The trace of {} lost {}.", point.asked.label(),
                                    counted(point.traced->trace.lost_records, "record", "records")));
    }
    if (row.disagreement) notes.push_back(fmt::format("For {}, {}.", point.asked.label(), *row.disagreement));
}

/// One note for each reason, kernel and size, naming its modes.
void note_skips(const std::vector<lab::Skip>& skips, std::vector<std::string>& notes) {
    std::map<std::tuple<std::string, Bytes, std::string>, std::vector<std::string>> modes;
    for (const auto& [asked, reason] : skips)
        modes[{asked.kernel, asked.size, reason}].push_back(asked.mode_label());
    for (const auto& [key, names] : modes) {
        const auto& [kernel, size, reason] = key;
        notes.push_back(
            fmt::format("Skipped {} at {} ({}): {}.", kernel, format_bytes(size), join(names, ", "), reason));
    }
}

/// Pinned copies need nothing of the CPU, so if their usual turn was slow, the machine was busy.
void note_disturbance(const lab::Run& run, std::vector<std::string>& notes) {
    constexpr double notable = 1.03;
    std::ptrdiff_t large = 0;
    std::ptrdiff_t slowed = 0;
    for (const lab::Point& point : run.points) {
        if (point.asked.mode != lab::Mode::pinned || point.asked.size < lab::disturbed_from ||
            point.turns.empty())
            continue;
        ++large;
        slowed += as_double(point.usual_time()) > notable * as_double(point.pass.median) ? 1 : 0;
    }
    if (3 * slowed > large)
        notes.emplace_back(
            "Other work on this machine slowed many passes. The times are those of the least disturbed "
            "ones, and may not repeat.");
}

}  // namespace

std::string LabRow::observed_label() const {
    if (!point.traced) return "not traced";
    if (seen.upload && seen.download && seen.upload != seen.download) {
        return fmt::format("{} / {}", trace::name(*seen.upload), trace::name(*seen.download));
    }
    return std::string(trace::name(seen.overall.value_or(trace::HostKind::unknown)));
}

std::string_view LabRow::check_label() const {
    constexpr std::array labels{"Result verified against the CPU", "Result agrees with a pageable run",
                                "There is no output to check"};
    return point.wrong_result ? "" : labels.at(static_cast<std::size_t>(point.check));
}

LabRow analyse(const lab::Point& point) {
    const Observation seen = point.traced ? observe(*point.traced) : Observation{};
    return {.point = point, .seen = seen, .disagreement = disagreement(point, seen)};
}

std::string describe(const lab::Machine& machine) {
    return fmt::format("{}, {}, driver {}, NUMA node {}", machine.gpu,
                       machine.link ? machine.link->label() : "link unknown",
                       machine.driver.value_or("for CUDA " + machine.cuda),
                       machine.numa_node ? std::to_string(*machine.numa_node) : "unknown");
}

std::vector<LabRow> rows_of(std::span<const LabRow> rows, std::string_view kernel,
                            std::optional<Bytes> size) {
    std::vector<LabRow> chosen;
    std::ranges::copy_if(rows, std::back_inserter(chosen), [&](const LabRow& row) {
        return row.point.asked.kernel == kernel &&
               size.value_or(row.point.asked.size) == row.point.asked.size;
    });
    std::ranges::stable_sort(
        chosen, {}, [](const LabRow& row) { return std::pair(row.point.asked.size, row.point.asked.mode); });
    return chosen;
}

const kernels::Access* access_in(std::span<const LabRow> rows) {
    return rows.empty() ? nullptr : access_of(rows.front().point);
}

const LabRow& winner_among(std::span<const LabRow> rows, const Verdict& verdict) {
    return *std::ranges::find_if(rows, [&](const LabRow& row) {
        const lab::Case& asked = row.point.asked;
        return asked.kernel == verdict.kernel && asked.size == verdict.size &&
               asked.mode_label() == verdict.winner;
    });
}

std::optional<Verdict> judge(std::span<const LabRow> rows, std::string_view kernel,
                             std::optional<Bytes> size) {
    std::vector<const lab::Point*> points;
    for (const auto& row : rows) {
        if (row.point.asked.kernel == kernel) points.push_back(&row.point);
    }
    return judge(points, size);
}

LabAnalysis analyse(const lab::Run& run) {
    LabAnalysis result{.start = run.start,
                       .provenance = provenance_of(run.start),
                       .complete = run.end.outcome == lab::Outcome::complete,
                       .skips = run.skips,
                       .compiled = run.kernels};
    if (auto ending = describe_ending(run)) result.notes.push_back(std::move(*ending));
    for (const auto& facts : run.kernels)
        result.notes.insert(result.notes.end(), facts.warnings.begin(), facts.warnings.end());
    auto& kernels = result.kernels;
    for (const auto& point : run.points) {
        note_faults(result.rows.emplace_back(analyse(point)), result.notes);
        if (std::ranges::count(kernels, point.asked.kernel) == 0) kernels.push_back(point.asked.kernel);
    }
    for (const auto& kernel : kernels) {
        if (auto verdict = judge(result.rows, kernel)) result.verdicts.push_back(std::move(*verdict));
    }
    note_disturbance(run, result.notes);
    note_skips(run.skips, result.notes);
    result.notes.insert(result.notes.end(), run.notes.begin(), run.notes.end());
    return result;
}

}  // namespace pinscope::analysis
