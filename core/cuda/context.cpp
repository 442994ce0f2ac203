#include "core/cuda/context.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/base/text.hpp"
#include "core/cuda/driver.hpp"
#include "core/cuda/error.hpp"

namespace pinscope::cuda {
namespace {

Device describe(int ordinal) {
    CUdevice handle = 0;
    PINSCOPE_CALL(cuDeviceGet, &handle, ordinal);
    Device device{.ordinal = ordinal};
    std::array<char, 256> text{};
    PINSCOPE_CALL(cuDeviceGetName, text.data(), text.size(), handle);
    device.name = text.data();
    PINSCOPE_CALL(cuDeviceGetPCIBusId, text.data(), text.size(), handle);
    device.pci_address = lower(text.data());
    PINSCOPE_CALL(cuDeviceTotalMem, &device.memory.count, handle);
    PINSCOPE_CALL(cuDeviceGetAttribute, &device.compute_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                  handle);
    PINSCOPE_CALL(cuDeviceGetAttribute, &device.compute_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                  handle);
    return device;
}

Device device_at(int ordinal) {
    const auto devices = list_devices();
    std::vector<std::string> choices;
    for (const auto& device : devices) {
        if (device.ordinal == ordinal) return device;
        choices.push_back(fmt::format("{} ({})", device.ordinal, device.name));
    }
    throw InputError(fmt::format("there is no GPU {}: choose from {}", ordinal, join(choices, ", ")));
}

}  // namespace

std::vector<Device> list_devices() {
    PINSCOPE_CALL(cuInit, 0);
    int count = 0;
    PINSCOPE_CALL(cuDeviceGetCount, &count);
    if (count == 0) check(CUDA_ERROR_NO_DEVICE, "cuDeviceGetCount");
    std::vector<Device> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(describe(ordinal));
    return devices;
}

std::string driver_cuda_version() {
    int version = 0;
    PINSCOPE_CALL(cuDriverGetVersion, &version);
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Context::Context(int ordinal) : device_(device_at(ordinal)) {
    PINSCOPE_CALL(cuDeviceGet, &handle_of_device_, ordinal);
    PINSCOPE_CALL(cuDevicePrimaryCtxRetain, &context_, handle_of_device_);
    const CUresult result = driver().cuCtxSetCurrent(context_);
    if (result != CUDA_SUCCESS) driver().cuDevicePrimaryCtxRelease(handle_of_device_);
    check(result, "cuCtxSetCurrent");
}

Context::~Context() {
    driver().cuDevicePrimaryCtxRelease(handle_of_device_);
}

void Context::make_current() const {
    PINSCOPE_CALL(cuCtxSetCurrent, context_);
}

void Context::synchronize() const {
    make_current();
    check(driver().cuCtxSynchronize(), "cuCtxSynchronize");
}

Bytes Context::free_memory() const {
    make_current();
    Bytes free;
    Bytes total;
    PINSCOPE_CALL(cuMemGetInfo, &free.count, &total.count);
    return free;
}

}  // namespace pinscope::cuda
