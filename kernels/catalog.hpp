#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/reference.hpp"

namespace pinscope::kernels {

/// How long the output is, for inputs of n words.
using OutputLength = std::size_t (*)(std::size_t n);

/// How much of the input must have arrived before the output can be computed up to `last`.
using InputNeeded = std::size_t (*)(std::size_t n, std::size_t last);

/// For a kernel whose point is the cost of one access, where a rate over its arrays would mislead.
struct Access {
    std::string_view name;
    std::size_t (*count)(std::size_t n) = nullptr;
    bool leaves_out_copies = false;  ///< Its time is the kernel's alone, and not the pass's.
};

struct KernelInfo {
    std::string_view name;
    std::string_view summary;
    unsigned inputs = 0;
    bool takes_floats = false;
    OutputLength output_length = nullptr;
    InputNeeded input_needed = nullptr;
    unsigned threads_per_output = 1;
    Reference reference = nullptr;  ///< None for movement alone, where what arrives must be what left.
    std::optional<Access> access{};

    [[nodiscard]] bool only_moves() const { return reference == nullptr; }
    [[nodiscard]] bool has_output() const { return output_length(1) > 0; }

    /// The name of its file in kernels/, without the ending.
    [[nodiscard]] std::string file_stem() const;
    [[nodiscard]] std::string entry_point() const { return file_stem() + "_kernel"; }
};

std::span<const KernelInfo> catalog();

/// Null for an unknown name.
const KernelInfo* find(std::string_view name);

/// The kernel's fatbin. Only builds with a CUDA toolkit have it.
const void* image_of(const KernelInfo& kernel);

}  // namespace pinscope::kernels
