#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace pinscope::format {

/// How our own export for Perfetto begins, which tells it from a profiler's trace.
inline constexpr std::string_view own_perfetto_start = R"({"displayTimeUnit":"ns","traceEvents":[)";

enum class Output : std::uint8_t { report, pinscope_file };

/// Throws InputError if writing there would destroy what cannot be made again: one of the inputs, source
/// code, a program, an archive, a trace, or a file that another pinscope is writing. Only a .pinscope file
/// may replace one of its own kind. A slip of the shell's globbing or completion puts any of these after -o.
void require_overwritable(const std::filesystem::path& path, Output output,
                          std::span<const std::filesystem::path> inputs = {});

}  // namespace pinscope::format
