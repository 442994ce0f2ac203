#pragma once

#include "core/model/stacks.hpp"

namespace pinscope::advice {

/// A frame's line, and those above it whose results it takes, as far as the kept lines and their names show.
/// Empty if its own line was not kept.
std::map<std::uint32_t, std::string_view> lines_that_feed(const trace::Code& code, const trace::Frame& frame);

}  // namespace pinscope::advice
