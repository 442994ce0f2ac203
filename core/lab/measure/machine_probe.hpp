#pragma once

#include "core/cuda/context.hpp"
#include "core/model/lab/machine.hpp"

namespace pinscope::measure {

/// Leaves the current link unknown, since an idle GPU slows its link down.
lab::Machine describe_machine(const cuda::Device& device);

/// Reads the link while copies keep it busy.
lab::Machine describe_busy_machine(const cuda::Context& context);

}  // namespace pinscope::measure
