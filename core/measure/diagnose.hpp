#pragma once

#include "core/lab/diagnosis.hpp"

namespace pinscope::measure {

/// Quick: lists the GPUs, or says why there are none.
lab::Diagnosis find_gpus();

/// Also tries what the lab depends on: a kernel, the link, CUPTI, the counters and locked memory.
lab::Diagnosis diagnose();

}  // namespace pinscope::measure
