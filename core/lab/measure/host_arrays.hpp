#pragma once

#include <optional>
#include <vector>

#include "core/cuda/memory.hpp"
#include "core/lab/plan/footprint.hpp"

namespace pinscope::measure {

/// What a pass must not leave behind: every buffer that it should write is filled with this first.
inline constexpr std::byte poison{0xA5};

/// The ordinary arrays that a program would already have, for one kernel and size, and the right answer.
/// All modes share them.
class HostArrays {
public:
    HostArrays(const kernels::KernelInfo& kernel, Bytes size);

    [[nodiscard]] const kernels::KernelInfo& kernel() const { return *kernel_; }
    [[nodiscard]] const lab::ArraySizes& sizes() const { return sizes_; }
    [[nodiscard]] std::size_t input_words() const { return sizes_.input.count / sizeof(kernels::Word); }
    [[nodiscard]] std::size_t output_words() const { return sizes_.output.count / sizeof(kernels::Word); }

    [[nodiscard]] cuda::HostSpan input(std::size_t index) const { return inputs_.at(index).bytes(); }
    [[nodiscard]] cuda::HostSpan output() const { return scratch().first(sizes_.output.count); }
    [[nodiscard]] cuda::ConstHostSpan expected() const {
        return expected_.bytes().first(sizes_.output.count);
    }

    /// The output's memory, which for movement alone is large enough to read an upload back into.
    [[nodiscard]] cuda::HostSpan scratch() const { return output_.bytes(); }

private:
    const kernels::KernelInfo* kernel_;
    lab::ArraySizes sizes_;
    std::vector<cuda::PageableBuffer> inputs_;
    cuda::PageableBuffer output_;
    cuda::PageableBuffer expected_;
};

/// A seeded random number for each position.
constexpr std::uint64_t scrambled(std::uint64_t position, std::uint64_t seed) {
    const std::uint64_t mixed = (position + (seed << 48U)) * 0x9E3779B97F4A7C15;
    return (mixed ^ (mixed >> 31U)) * 0xD6E8FEB86659FD93;
}

// These use all cores. They leave the data in RAM and out of the CPU's caches, because a copy's
// speed depends on which core wrote its source last, and that would differ from run to run.
void copy_to_ram(cuda::HostSpan destination, cuda::ConstHostSpan source);
void poison_in_ram(cuda::HostSpan destination);
void evict_from_caches(cuda::HostSpan array);

/// Describes the first word that differs, if any does.
std::optional<std::string> first_difference(cuda::ConstHostSpan actual, cuda::ConstHostSpan expected);

}  // namespace pinscope::measure
