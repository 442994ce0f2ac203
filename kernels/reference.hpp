#pragma once

#include <cstdint>
#include <span>

// What each kernel must produce, computed on the CPU. Floats are passed as their bits: the inputs are
// small whole numbers, so every result is exact and is compared bit for bit.
namespace pinscope::kernels {

using Word = std::uint32_t;

struct Inputs {
    std::span<const Word> first{};
    std::span<const Word> second{};
};

/// The value of the output at one position.
using Reference = Word (*)(const Inputs& inputs, std::size_t position);

namespace reference {
Word index(const Inputs& inputs, std::size_t position);
Word saxpy(const Inputs& inputs, std::size_t position);
Word reduce(const Inputs& inputs, std::size_t position);
Word stencil(const Inputs& inputs, std::size_t position);
Word strided(const Inputs& inputs, std::size_t position);
Word gather(const Inputs& inputs, std::size_t position);
Word reuse(const Inputs& inputs, std::size_t position);
Word latency(const Inputs& inputs, std::size_t position);
}  // namespace reference

}  // namespace pinscope::kernels
