#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/cuda/device_span.hpp"

namespace pinscope::cuda {

using HostSpan = std::span<std::byte>;
using ConstHostSpan = std::span<const std::byte>;

/// What every kind of host buffer has in common: a range, and the way to give it back.
class HostMemory {
public:
    /// Empty once the buffer has been moved from.
    [[nodiscard]] HostSpan bytes() const { return {data_.get(), data_ ? size_.count : 0}; }

    template <class T>
    [[nodiscard]] std::span<T> as() const {
        return {reinterpret_cast<T*>(data_.get()), bytes().size() / sizeof(T)};
    }

protected:
    using Release = void (*)(std::byte*);
    HostMemory(void* data, Bytes size, Release release)
        : data_(static_cast<std::byte*>(data), release), size_(size) {}

private:
    std::unique_ptr<std::byte, Release> data_;
    Bytes size_;
};

/// Ordinary memory, on pages of its own so that it can be registered.
class PageableBuffer : public HostMemory {
public:
    explicit PageableBuffer(Bytes size);
};

/// Host memory that is locked in RAM, so that the GPU can reach it directly.
class LockedMemory : public HostMemory {
public:
    /// The same bytes as kernels see them: zero-copy. Synchronise before the CPU reads what they wrote.
    [[nodiscard]] DeviceSpan mapped() const;

protected:
    using HostMemory::HostMemory;
};

enum class Pinning : std::uint8_t {
    plain,
    write_combined,  ///< Bypasses the CPU's caches: quick to write, very slow to read.
    mapped,
};

class PinnedBuffer : public LockedMemory {
public:
    explicit PinnedBuffer(Bytes size, Pinning pinning = Pinning::plain);
};

/// Pins an existing array in place. The array must outlive it.
class Registration : public LockedMemory {
public:
    enum class Use : std::uint8_t { copies, mapped };
    explicit Registration(HostSpan array, Use use = Use::copies);
};

class DeviceBuffer {
public:
    explicit DeviceBuffer(Bytes size);
    DeviceBuffer(DeviceBuffer&& other) noexcept;
    DeviceBuffer& operator=(DeviceBuffer&& other) noexcept;
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    ~DeviceBuffer();

    [[nodiscard]] DeviceSpan span() const { return span_; }

private:
    DeviceSpan span_;
};

}  // namespace pinscope::cuda
