#include "core/analysis/cost_model.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/analysis/gpu_links.hpp"
#include "core/analysis/lab_analysis.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;

// Round figures for a server, used only without a calibration, and then stated.
constexpr Nanos assumed_latency = 8us;
constexpr double assumed_cpu_copy_rate = 10;
constexpr double assumed_share_of_link = 0.8;
constexpr Nanos assumed_allocation_per_mib = 500us;
constexpr Nanos assumed_registration_per_mib = 100us;

Curve straight(Nanos least, Nanos per_mib) {
    Curve curve;
    curve.add(1_B, least);
    curve.add(1_GiB, least + per_mib * 1024);
    return curve;
}

Nanos per_mib_at(double rate) {
    return Nanos(std::llround((1_MiB).as_double() / rate));
}

/// The median over large pinned copies.
std::optional<double> own_pinned_rate(const trace::Trace& trace) {
    std::vector<double> rates;
    for (const auto& copy : trace.copies) {
        const auto rate = gb_per_s(copy.bytes, copy.span.duration());
        if (rate && copy.host_kind == trace::HostKind::pinned && copy.bytes >= 1_MiB &&
            trace::crosses_link(copy.direction))
            rates.push_back(*rate);
    }
    if (rates.empty()) return std::nullopt;
    std::ranges::nth_element(rates, rates.begin() + std::ssize(rates) / 2);
    return rates[rates.size() / 2];
}

}  // namespace

Nanos Curve::at(Bytes size) const {
    const auto above = points_.lower_bound(size);
    if (above == points_.begin()) return above->second;
    const auto& [low_size, low_time] = *std::prev(above);
    const double time =
        above == points_.end()
            ? as_double(low_time) * size.as_double() / low_size.as_double()
            : std::lerp(as_double(low_time), as_double(above->second),
                        (size - low_size).as_double() / (above->first - low_size).as_double());
    return Nanos(std::llround(std::min(time, 1e16)));
}

CostModel::CostModel(const format::Recording& recording) {
    is_calibrated_ = recording.calibration && read(*recording.calibration);
    if (!is_calibrated_) assume(recording);
}

bool CostModel::read(const lab::Run& calibration) {
    for (const auto& point : calibration.points) {
        const auto& [kernel, mode, download_mode, size] = point.asked;
        if (!point.verified() || (kernel != "upload" && kernel != "download")) continue;
        const std::size_t direction = kernel == "upload" ? 0 : 1;
        if (mode == lab::Mode::pinned) pinned_.at(direction).add(size, point.usual_time());
        if (mode == lab::Mode::pageable) pageable_.at(direction).add(size, point.usual_time());
        if (mode == lab::Mode::pinned) allocating_.add(size, point.pinning);
        if (mode == lab::Mode::registered) registering_.add(size, point.pinning);
    }
    const auto& start = calibration.start;
    basis_ = fmt::format("Savings are priced from that machine's own curves, measured {} on {}.",
                         day_of(start.date), describe(start.machine));
    return std::ranges::none_of(std::array{&pinned_.front(), &pinned_.back(), &pageable_.front(),
                                           &pageable_.back(), &allocating_, &registering_},
                                [](const Curve* curve) { return curve->points().size() < 2; });
}

void CostModel::assume(const format::Recording& recording) {
    const auto own = own_pinned_rate(*recording.trace);
    const lab::Link link = usual_link_of(recording.gpu);
    const double rate = own.value_or(assumed_share_of_link * link.ceiling().value_or(1));
    pinned_.fill(straight(assumed_latency, per_mib_at(rate)));
    pageable_.fill(straight(assumed_latency, per_mib_at(std::min(rate, assumed_cpu_copy_rate))));
    allocating_ = straight(assumed_allocation_per_mib, assumed_allocation_per_mib);
    registering_ = straight(assumed_registration_per_mib, assumed_registration_per_mib);
    basis_ = fmt::format(
        "There is no calibration, so savings are rough. They rest on pinned copies running at {} GB/s, {}, "
        "and on an assumed {} a copy and {} to pin a MiB.",
        format_number(rate), own ? "as this trace's do" : "assumed for " + link.label(),
        format_duration(assumed_latency), format_duration(assumed_allocation_per_mib));
}

Nanos CostModel::on_the_link(trace::Direction direction, Bytes size) const {
    return pinned_copy(direction, size) - pinned_copy(direction, 1_B) + 1us;
}

}  // namespace pinscope::analysis
