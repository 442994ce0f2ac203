#pragma once

#include <span>

#include "core/model/stacks.hpp"

namespace pinscope::advice {

/// As a shell matches a name, but `*` matches a slash too.
bool matches_pattern(std::string_view text, std::string_view pattern);

/// By "PATH" or "PATH:FUNCTION". PATH may be the end of the frame's file or module, from any folder on.
bool matches_frame(const trace::Frame& frame, std::string_view pattern);

/// Those between the call and the user's line, innermost first; all of them if it has no such line.
std::span<const trace::Id<trace::Frame>> frames_inside(const trace::Code& code, const trace::Stack& stack);

/// Where a library decided on the call. None if the user's line asked for it.
trace::Id<trace::Frame> library_frame(const trace::Code& code, trace::Id<trace::Stack> id);

}  // namespace pinscope::advice
