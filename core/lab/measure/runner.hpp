#pragma once

#include <functional>

#include "core/model/lab/results.hpp"

namespace pinscope::measure {

using Report = std::function<void(const lab::Message&)>;

/// Measures a plan in this process, reporting its start, and each point or skip as it is known.
/// Throws GpuError, after which the process may be unable to use the GPU again.
void run_plan(const lab::Plan& plan, const Report& report);

}  // namespace pinscope::measure
