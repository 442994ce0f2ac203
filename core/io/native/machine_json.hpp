#pragma once

#include "core/io/native/json_fields.hpp"
#include "core/model/lab/machine.hpp"

namespace pinscope::lab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Link, generation, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, device, gpu, compute_capability, gpu_memory, driver, cuda, link,
                                   best_link, numa_node, cpu, cores)

}  // namespace pinscope::lab
