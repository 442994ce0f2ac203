#pragma once

#include <filesystem>

#include "core/format/document.hpp"

namespace pinscope::format {

/// A file that was cut off gives what it holds, marked incomplete. Throws InputError, naming file and cause.
Document load(const std::vector<std::filesystem::path>& paths);

/// By content. False for anything but a regular file that can be read.
bool is_pinscope_file(const std::filesystem::path& path);

/// The bytes of a whole file.
std::string serialise(const lab::Run& run);
lab::Run parse_run(std::string_view content);

}  // namespace pinscope::format
