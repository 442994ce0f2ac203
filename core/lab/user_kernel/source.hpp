#pragma once

#include <filesystem>
#include <set>

#include "core/model/lab/own_kernel.hpp"

// Where a user's kernel comes from. All throw InputError.
namespace pinscope::own {

enum class CodeKind : std::uint8_t { source, ptx, cubin, fatbin };

/// By its content.
CodeKind kind_of(std::string_view code);
inline bool is_text(std::string_view code) {
    return kind_of(code) <= CodeKind::ptx;
}

/// Text comes back as UTF-8 with plain line ends, however it was saved.
lab::OwnKernel from_file(const std::filesystem::path& path);
/// Its source, with the arguments and the grid that the lab gives it.
lab::OwnKernel from_built_in(std::string_view name);

/// On one line, with a space for each comment.
std::string without_comments(std::string_view source);

/// The files of the user's that its source includes, at any depth.
std::set<std::filesystem::path> headers_of(const lab::OwnKernel& kernel);

}  // namespace pinscope::own
