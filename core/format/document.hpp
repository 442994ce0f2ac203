#pragma once

#include "core/lab/results.hpp"

namespace pinscope::format {

/// What one or more files hold.
struct Document {
    std::vector<lab::Run> runs;
};

}  // namespace pinscope::format
