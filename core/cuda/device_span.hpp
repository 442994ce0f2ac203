#pragma once

#include <cstdint>
#include <stdexcept>

#include "core/base/bytes.hpp"

namespace pinscope::cuda {

/// An address that a kernel may use as a T*, and the CPU may not.
template <class T>
struct DevicePointer {
    std::uint64_t address = 0;
};

/// A range that the GPU can address: device memory, or mapped host memory. It owns nothing.
struct DeviceSpan {
    std::uint64_t address = 0;
    Bytes size;

    [[nodiscard]] DeviceSpan subspan(Bytes offset, Bytes length) const {
        if (offset > size || length > size - offset)
            throw std::out_of_range("a subspan leaves its DeviceSpan");
        return {.address = address + offset.count, .size = length};
    }

    template <class T>
    [[nodiscard]] DevicePointer<T> as() const {
        return {address};
    }
};

}  // namespace pinscope::cuda
