#include "core/lab/plan/footprint.hpp"

#include <fmt/core.h>

#include "core/base/units.hpp"

namespace pinscope::lab {

ArraySizes ArraySizes::of(const kernels::KernelInfo& kernel, Bytes size) {
    constexpr Bytes word{sizeof(kernels::Word)};
    const std::size_t words = divide_up(size.count, word.count);
    return {.inputs = kernel.inputs, .input = word * words, .output = word * kernel.output_length(words)};
}

Footprint Footprint::of(const Case& point, Bytes staging_ring) {
    const auto& kernel = kernel_named(point.kernel);
    const auto arrays = ArraySizes::of(kernel, point.size);
    const Bytes to_check = kernel.only_moves() ? arrays.input : arrays.output;
    Footprint need{.shared = arrays.payload() + to_check};

    const auto add_side = [&](Mode mode, Bytes bytes) {
        if (bytes == 0_B) return;
        if (!is_zero_copy(mode) || kernel.only_moves()) need.device += bytes;
        need.add_locking(mode, bytes, staging_ring);
    };
    add_side(point.mode, arrays.input * arrays.inputs);
    add_side(point.output_mode(), arrays.output);
    return need;
}

Footprint Footprint::of(const OwnKernel& kernel, const Case& point, Bytes staging_ring) {
    Footprint need;
    for (const Argument* buffer : kernel.buffers()) {
        const Argument& argument = *buffer;
        const Bytes bytes = argument.type->size * argument.length.at(kernel.count_for(point.size));
        // The run that checks the others copies everything, and pieces get room to read past their end.
        need.device += bytes * (point.mode == Mode::overlapped ? 2 : 1);
        need.shared += bytes * (argument.comes_down() ? 3 : 2);
        need.add_locking(argument.mode.value_or(point.mode), bytes, staging_ring);
    }
    return need;
}

void Footprint::add_locking(Mode mode, Bytes bytes, Bytes staging_ring) {
    if (mode == Mode::pageable) return;
    const Bytes more = mode == Mode::staged ? staging_ring : bytes;
    locked += more;
    host += more;
}

Footprint Footprint::beside(const Footprint& other) const {
    Footprint both = *this;
    both += other;
    both.shared = std::max(shared, other.shared);
    return both;
}

Footprint& Footprint::operator+=(const Footprint& other) {
    device += other.device;
    locked += other.locked;
    host += other.host;
    shared += other.shared;
    return *this;
}

std::optional<std::string> why_it_does_not_fit(const Footprint& need, const Room& room) {
    if (need.device > room.device) {
        return fmt::format("it needs {} on the GPU, which has {} free", format_bytes(need.device),
                           format_bytes(room.device));
    }
    if (!room.host) return std::nullopt;
    if (need.locked > *room.host / 2) {
        return fmt::format("it would lock {}, more than half of the {} of RAM that is available",
                           format_bytes(need.locked), format_bytes(*room.host));
    }
    if (need.host + need.shared > *room.host - *room.host / 10) {
        return fmt::format("it needs {} of RAM, with the arrays that check it, and {} is available",
                           format_bytes(need.host + need.shared), format_bytes(*room.host));
    }
    return std::nullopt;
}

}  // namespace pinscope::lab
