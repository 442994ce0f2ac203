#include "kernels/reference.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "kernels/shapes.hpp"

namespace pinscope::kernels::reference {
namespace {

float as_float(Word word) {
    return std::bit_cast<float>(word);
}

}  // namespace

Word index(const Inputs& /*inputs*/, std::size_t position) {
    return static_cast<Word>(position);
}

Word saxpy(const Inputs& inputs, std::size_t position) {
    return std::bit_cast<Word>((saxpy_scale * as_float(inputs.first[position])) +
                               as_float(inputs.second[position]));
}

Word reduce(const Inputs& inputs, std::size_t position) {
    const auto rest = inputs.first.subspan(position * reduce_tile);
    const auto tile = rest.first(std::min(rest.size(), reduce_tile));
    return std::accumulate(tile.begin(), tile.end(), Word{0});
}

Word stencil(const Inputs& inputs, std::size_t position) {
    constexpr std::array<float, (2 * stencil_radius) + 1> weights{1, 4, 6, 4, 1};
    float sum = 0;
    std::size_t shifted = position;
    for (const float weight : weights) {
        const std::size_t at = std::max(shifted++, stencil_radius) - stencil_radius;
        sum += weight * as_float(inputs.first[std::min(at, inputs.first.size() - 1)]);
    }
    return std::bit_cast<Word>(sum / 16);
}

Word strided(const Inputs& inputs, std::size_t position) {
    const std::size_t rows = inputs.first.size() / strided_columns;
    if (rows == 0 || position >= rows * strided_columns) return inputs.first[position];
    const std::size_t column = position / rows;
    const std::size_t row = position % rows;
    return inputs.first[(row * strided_columns) + column];
}

Word gather(const Inputs& inputs, std::size_t position) {
    return inputs.first[(position * gather_jump) % inputs.first.size()];
}

Word reuse(const Inputs& inputs, std::size_t position) {
    const std::size_t n = inputs.first.size();
    Word sum = 0;
    for (Word read = 0; read < reuse_reads; ++read) {
        const std::size_t at = position + (read * (n / reuse_reads));
        sum += (read + 1) * inputs.first[at < n ? at : at - n];
    }
    return sum;
}

Word latency(const Inputs& inputs, std::size_t /*position*/) {
    std::size_t at = 0;
    for (std::size_t hop = 0; hop < latency_hops; ++hop) at = (inputs.first[at] + hop) % inputs.first.size();
    return static_cast<Word>(at);
}

}  // namespace pinscope::kernels::reference
