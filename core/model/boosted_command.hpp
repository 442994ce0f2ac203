#pragma once

#include <algorithm>
#include <span>

#include "core/base/text.hpp"

namespace pinscope {

/// The program's own words in `pinscope boost [OPTIONS] -- PROGRAM`; any other command as it is.
inline std::span<const std::string> without_boost(std::span<const std::string> command) {
    const auto dashes = std::ranges::find(command, "--");
    const bool is_boost = command.size() > 2 && command[1] == "boost" && command.end() - dashes > 1 &&
                          (base_name(command[0]) == "pinscope" || base_name(command[0]) == "run");
    return is_boost ? std::span(dashes + 1, command.end()) : command;
}

}  // namespace pinscope
