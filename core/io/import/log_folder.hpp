#pragma once

#include <filesystem>
#include <vector>

namespace pinscope::import {

/// Puts, in place of each folder that XLA's profiler logged to, a file for each of its hosts. Other paths
/// stay. Throws InputError if a folder holds several runs.
std::vector<std::filesystem::path> with_log_folders_opened(const std::vector<std::filesystem::path>& paths);

}  // namespace pinscope::import
