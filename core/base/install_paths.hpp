#pragma once

#include <filesystem>
#include <string_view>

namespace pinscope {

/// The nearest folder above this code's own file that holds share/pinscope, so the tree works wherever it is
/// moved.
std::filesystem::path install_prefix();

/// A file in libexec/pinscope.
std::filesystem::path helper_path(std::string_view name);

/// A file in share/pinscope.
std::filesystem::path data_path(std::string_view name);

/// pinscope's folder under one of the XDG variables, or under its default in the home. Empty if there is
/// neither.
std::filesystem::path user_folder(const char* variable, std::string_view in_home);

}  // namespace pinscope
