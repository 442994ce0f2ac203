#pragma once

#include "core/base/child_process.hpp"

namespace pinscope {

/// The loader cannot take a path with a space or a colon.
bool can_be_preloaded(const std::filesystem::path& library);

enum class PreloadOrder : std::uint8_t { first, last };

/// Beside any libraries that the command would preload anyway.
void preload(Command& command, const std::filesystem::path& library, PreloadOrder order);

}  // namespace pinscope
