#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pinscope {

/// Where a library of the CUDA toolkit may be, to be tried in turn: its bare name for the loader's own
/// search, the folders of each toolkit that the environment, the usual place or the build names, and then
/// NVIDIA's wheels: in the Python environment that holds pinscope, an active one, the user's, and those on
/// the PATH. Each place is tried for all the names before the next, so that the toolkit that the user chose
/// wins.
std::vector<std::string> toolkit_paths(const std::vector<std::string>& names);

/// The copies of that library in NVIDIA's wheels, in one folder of Python's packages.
std::vector<std::string> wheel_paths(const std::filesystem::path& packages, const std::string& name);

}  // namespace pinscope
