#pragma once

#include "core/model/boost_thresholds.hpp"
#include "core/model/lab/results.hpp"

namespace pinscope::analysis {

/// From where the staged copier clearly beats the driver on that machine. Without its curves, a size that is
/// safe on most.
boost::Thresholds boost_thresholds(const std::optional<lab::Run>& calibration);

}  // namespace pinscope::analysis
