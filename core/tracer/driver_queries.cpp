#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {

const char* error_name(CUresult result) {
    static const auto get_name = driver_function<CUresult(CUresult, const char**)>("cuGetErrorName");
    const char* name = nullptr;
    if (get_name != nullptr) get_name(result, &name);
    return name != nullptr ? name : "CUDA_ERROR_UNKNOWN";
}

bool is_pageable(trace::Address address) {
    static const auto get = driver_function<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = CU_MEMORYTYPE_DEVICE;
    void* answer = &type;
    return address != 0 && get != nullptr && get(1, &wanted, &answer, address) == CUDA_SUCCESS && type == 0;
}

std::array<const void*, 2> owners_of(CUfunction function) {
    using Query = CUresult(const void** owner, CUfunction handle);
    static const std::array queries{driver_function<Query>("cuFuncGetModule"),
                                    driver_function<Query>("cuKernelGetLibrary")};
    std::array<const void*, 2> owners{};
    for (std::size_t at = 0; at < owners.size(); ++at) {
        if (queries[at] != nullptr && queries[at](&owners[at], function) == CUDA_SUCCESS) break;
        owners[at] = nullptr;
    }
    return owners;
}

bool is_capturing(CUstream stream) {
    // The legacy stream never is, and to ask it during a capture is an error.
    if (stream == nullptr || stream == CU_STREAM_LEGACY) return false;
    static const auto ask = driver_function<decltype(cuStreamIsCapturing)>("cuStreamIsCapturing");
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return ask != nullptr && ask(stream, &status) == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool driver_has(const char* function) {
    return driver_function<void()>(function) != nullptr;
}

std::vector<events::Gpu> visible_gpus() {
    const auto get = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
    const auto get_count = driver_function<decltype(cuDeviceGetCount)>("cuDeviceGetCount");
    const auto text_of = [](const char* query, CUdevice device) -> std::string {
        std::array<char, 256> text{};
        const auto ask = driver_function<CUresult(char*, int, CUdevice)>(query);
        return ask != nullptr && ask(text.data(), text.size() - 1, device) == CUDA_SUCCESS ? text.data() : "";
    };
    std::vector<events::Gpu> gpus;
    int count = 0;
    if (get == nullptr || get_count == nullptr || get_count(&count) != CUDA_SUCCESS) return gpus;
    for (int number = 0; number < count; ++number) {
        if (CUdevice device = 0; get(&device, number) == CUDA_SUCCESS) {
            gpus.push_back({.device = static_cast<std::uint32_t>(number),
                            .name = text_of("cuDeviceGetName", device),
                            .pci_address = text_of("cuDeviceGetPCIBusId", device)});
        }
    }
    return gpus;
}

events::GpuSize size_of(const events::Gpu& gpu) {
    const auto get = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
    const auto ask = driver_function<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute");
    const auto number = [&](CUdevice_attribute attribute) {
        CUdevice device = 0;
        int value = 0;
        if (ask != nullptr && get(&device, static_cast<int>(gpu.device)) == CUDA_SUCCESS)
            ask(&value, attribute, device);
        return static_cast<std::uint32_t>(value);
    };
    return {gpu.device,
            {.multiprocessors = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
             .threads = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
             .registers = number(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
             .shared_bytes = number(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)}};
}

}  // namespace pinscope::capture
