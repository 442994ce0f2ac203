#include "core/analysis/boost_thresholds.hpp"

#include "core/analysis/cost_model.hpp"

namespace pinscope::analysis {
namespace {

constexpr Bytes uncalibrated_threshold = 4_MiB;
/// Of the driver's time. Both move by a tenth from one sweep to the next.
constexpr double clear_gain = 0.85;

Bytes threshold_for(const lab::Run& calibration, std::string_view kernel) {
    Curve pageable;
    Curve staged;
    for (const lab::Point& point : calibration.points) {
        if (!point.verified() || point.asked.kernel != kernel) continue;
        if (point.asked.mode == lab::Mode::pageable) pageable.add(point.asked.size, point.usual_time());
        if (point.asked.mode == lab::Mode::staged) staged.add(point.asked.size, point.usual_time());
    }
    if (pageable.points().size() < 2 || staged.points().size() < 2) return uncalibrated_threshold;
    Bytes threshold = boost::Thresholds::never;
    for (Bytes size = staged.points().rbegin()->first;
         size >= boost::Thresholds::lowest &&
         as_double(staged.at(size)) <= clear_gain * as_double(pageable.at(size));
         size = size / 2)
        threshold = size;
    return threshold;
}

}  // namespace

boost::Thresholds boost_thresholds(const std::optional<lab::Run>& calibration) {
    if (!calibration) return {uncalibrated_threshold, uncalibrated_threshold};
    return {threshold_for(*calibration, "upload"), threshold_for(*calibration, "download")};
}

}  // namespace pinscope::analysis
