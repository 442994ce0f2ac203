#pragma once

#include "core/analysis/observation.hpp"
#include "core/analysis/verdict.hpp"

namespace pinscope::analysis {

struct LabRow {
    lab::Point point;
    Observation seen;
    std::optional<std::string> disagreement;

    /// The arrays' bytes over a pass's time: an effective rate, whatever really crossed the link.
    [[nodiscard]] double gb_per_s(Nanos time) const { return point.payload.as_double() / as_double(time); }
    [[nodiscard]] double gb_per_s() const { return gb_per_s(point.pass.median); }

    /// "pinned"; "pinned / mapped" when the directions differ; "not traced".
    [[nodiscard]] std::string observed_label() const;
    /// What the result was checked against; empty if it was wrong.
    [[nodiscard]] std::string_view check_label() const;
};

LabRow analyse(const lab::Point& point);

struct LabAnalysis {
    lab::RunStart start;
    std::string provenance;  ///< Where and when it was measured.
    bool complete = false;
    std::vector<LabRow> rows;
    std::vector<std::string> kernels;
    std::vector<Verdict> verdicts;  ///< One for each kernel.
    std::vector<lab::Skip> skips;
    std::vector<lab::KernelFacts> compiled;
    std::vector<std::string> notes;  ///< What was lost or went wrong comes first.
};

LabAnalysis analyse(const lab::Run& run);

/// "NVIDIA H100, PCIe 5 x16, driver 580, NUMA node 0".
std::string describe(const lab::Machine& machine);

/// Those of one kernel, by size and then mode.
std::vector<LabRow> rows_of(std::span<const LabRow> rows, std::string_view kernel,
                            std::optional<Bytes> size = std::nullopt);

/// Of one kernel's rows. Null unless it is there to show the cost of one access.
const kernels::Access* access_in(std::span<const LabRow> rows);

/// The verdict was made from these rows.
const LabRow& winner_among(std::span<const LabRow> rows, const Verdict& verdict);

/// Judges the rows of one kernel.
std::optional<Verdict> judge(std::span<const LabRow> rows, std::string_view kernel,
                             std::optional<Bytes> size = std::nullopt);

}  // namespace pinscope::analysis
