#pragma once

#include "core/boost/trial.hpp"
#include "core/report/outline.hpp"

namespace pinscope::boost {

report::Outline outline_of(const Trial& trial);
std::string as_json(const Trial& trial);

/// Which run failed and how, and whether the others ended differently.
std::string describe_failure(const Trial& trial);

}  // namespace pinscope::boost
