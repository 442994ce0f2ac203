#pragma once

#include "core/cuda/memory.hpp"
#include "core/model/lab/own_kernel.hpp"

namespace pinscope::measure {

/// One buffer of a user's kernel, at one size.
struct OwnArray {
    /// An input gets seeded values: reals from 0 to 1, and integers under n, which can serve as indices. An
    /// output starts as zeros.
    OwnArray(const lab::Argument& described, std::string called, std::uint64_t seed, std::uint64_t n);

    /// Describes the first element that is not the expected one. Reals may differ as sums in another order
    /// do.
    [[nodiscard]] std::optional<std::string> difference(cuda::ConstHostSpan result) const;

    const lab::Argument* argument;
    std::string name;  ///< "argument 2", or "argument 1's field 2".
    cuda::PageableBuffer initial;
    cuda::PageableBuffer existing;
    std::optional<cuda::PageableBuffer> expected;
};

}  // namespace pinscope::measure
