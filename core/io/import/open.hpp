#pragma once

#include <filesystem>

#include "core/base/progress.hpp"
#include "core/model/document.hpp"

namespace pinscope::import {

/// Reads files of any supported kind, told by their content, and merges their traces. "-" is standard input,
/// and XLA's log folder stands for the profile in it. Throws InputError, naming the file and the cause.
format::Document open(const std::vector<std::filesystem::path>& paths, const Progress& progress = nullptr);

}  // namespace pinscope::import
