#pragma once

#include <filesystem>
#include <string_view>

namespace pinscope {

// Both are found from the running program, so the tree works wherever it is moved.

/// A file in libexec/pinscope.
std::filesystem::path helper_path(std::string_view name);

/// A file in share/pinscope.
std::filesystem::path data_path(std::string_view name);

}  // namespace pinscope
