#pragma once

#include "core/model/lab/diagnosis.hpp"

namespace pinscope::measure {

/// Quick: lists the GPUs, or says why there are none.
lab::Diagnosis find_gpus();

/// Also tries what the lab depends on: a kernel, the link, CUPTI, the counters and locked memory.
lab::Diagnosis diagnose();

// Each describes what is well, or throws Error with what is not and its remedy.
std::string check_link(const lab::Machine& machine);
std::string check_numa(const lab::Machine& machine, const std::vector<int>& near,
                       const std::vector<int>& allowed);

}  // namespace pinscope::measure
