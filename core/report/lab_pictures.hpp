#pragma once

#include "core/analysis/lab_analysis.hpp"
#include "core/report/chart.hpp"
#include "core/report/pictures/bars.hpp"
#include "core/report/pictures/path_picture.hpp"

// Pictures of one kernel's points. A baseline is the same kernel's points in another run, drawn faintly.
namespace pinscope::report {

using LabRows = std::span<const analysis::LabRow>;

/// An empty series with the mode's own shade, marker and dashes.
Chart::Series look_of(lab::Mode mode, std::optional<trace::HostKind> seen);

/// `taught` is the time of an access for a kernel that is there to show it, and otherwise the effective rate.
enum class Quantity : std::uint8_t { taught, time, link_bytes };

/// Where a point is on its curve; none if that was not measured.
std::optional<Chart::Point> place_on_curve(const analysis::LabRow& row, Quantity quantity);
Chart sweep_chart(LabRows rows, const std::optional<lab::Link>& link, Quantity quantity = Quantity::taught,
                  LabRows baseline = {});

// These take points of one size.

/// What the verdict compares, without allocating. A bar for each row, then one for each of the baseline's.
Bars pass_bars(LabRows rows, LabRows baseline = {});
/// The cost of pinning and then of so many passes.
Chart break_even_chart(LabRows rows);
/// What stands beside a mode's name.
enum class Remark : std::uint8_t { what_was_seen, what_it_is };
/// The traced passes; one that was not traced is left out.
PathPicture race_of(LabRows rows, Remark remark = Remark::what_was_seen);
/// At most three of them, with the chosen one: one of each kind of memory, if there are more.
std::vector<analysis::LabRow> racers_among(LabRows rows, std::optional<lab::Mode> chosen = std::nullopt);
/// Empty if the baseline has none of them.
std::string against_baseline(LabRows rows, LabRows baseline);

/// "As asked: 64 copies, pinned, in pieces."
std::string what_was_seen(const analysis::LabRow& row);

}  // namespace pinscope::report
