#pragma once

#include <string>

#include "core/analysis/finding.hpp"

namespace pinscope::report {

struct Fix {
    std::string words;
    std::string code;
};

/// From the framework's program in resources/fixes, so that the code shown is code that the GPU tests run.
/// Where a framework has no way of its own, it is the C++ one, and says so.
Fix fix_for(std::string_view finding, trace::Framework framework);
Fix fix_for(const analysis::Finding& finding, const std::string& detail);

/// That program, built in.
std::string_view fixes_program(trace::Framework framework);

}  // namespace pinscope::report
