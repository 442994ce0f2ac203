#pragma once

#include <filesystem>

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

struct Signature {
    std::string name;
    std::vector<std::string> parameters;
};

/// The kernels that CUDA source defines, as far as its text shows them.
std::vector<Signature> signatures_in(std::string_view source);
/// A pointer to const is an input, any other goes both ways, an integer with a name like n is the count, and
/// other numbers are 1. None if a type is not a plain number.
std::optional<std::vector<lab::Argument>> guess_arguments(const Signature& signature);

}  // namespace pinscope::own
