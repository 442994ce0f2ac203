#include "core/cuda/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

void* allocate_pages(Bytes size) {
    const Bytes page{static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE))};
    void* data = std::aligned_alloc(page.count, round_up(size, page).count);
    if (data == nullptr) {
        throw Error(fmt::format("cannot allocate {} of host memory. Use a smaller size", format_bytes(size)));
    }
    return data;
}

void* allocate_pinned(Bytes size, Pinning pinning) {
    unsigned flags = 0;
    if (pinning == Pinning::write_combined) flags = CU_MEMHOSTALLOC_WRITECOMBINED;
    if (pinning == Pinning::mapped) flags = CU_MEMHOSTALLOC_DEVICEMAP;
    void* data = nullptr;
    PINSCOPE_CALL(cuMemHostAlloc, &data, size.count, flags);
    return data;
}

void* register_array(HostSpan array, Registration::Use use) {
    const unsigned flags = use == Registration::Use::mapped ? CU_MEMHOSTREGISTER_DEVICEMAP : 0;
    PINSCOPE_CALL(cuMemHostRegister, array.data(), array.size(), flags);
    return array.data();
}

}  // namespace

PageableBuffer::PageableBuffer(Bytes size)
    : HostMemory(allocate_pages(size), size, [](std::byte* data) { std::free(data); }) {}

DeviceSpan LockedMemory::mapped() const {
    CUdeviceptr address = 0;
    PINSCOPE_CALL(cuMemHostGetDevicePointer, &address, bytes().data(), 0);
    return {.address = address, .size = {bytes().size()}};
}

PinnedBuffer::PinnedBuffer(Bytes size, Pinning pinning)
    : LockedMemory(allocate_pinned(size, pinning), size,
                   [](std::byte* data) { driver().cuMemFreeHost(data); }) {}

Registration::Registration(HostSpan array, Use use)
    : LockedMemory(register_array(array, use), {array.size()},
                   [](std::byte* data) { driver().cuMemHostUnregister(data); }) {}

DeviceBuffer::DeviceBuffer(Bytes size) {
    CUdeviceptr address = 0;
    PINSCOPE_CALL(cuMemAlloc, &address, size.count);
    span_ = {.address = address, .size = size};
}

DeviceBuffer::DeviceBuffer(DeviceBuffer&& other) noexcept : span_(std::exchange(other.span_, {})) {}

DeviceBuffer& DeviceBuffer::operator=(DeviceBuffer&& other) noexcept {
    std::swap(span_, other.span_);
    return *this;
}

DeviceBuffer::~DeviceBuffer() {
    if (span_.address != 0) driver().cuMemFree(span_.address);
}

}  // namespace pinscope::cuda
