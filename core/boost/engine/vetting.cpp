#include "core/boost/engine/vetting.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "core/cuda/driver.hpp"

namespace pinscope::boost {
namespace {

using cuda::driver;

/// What the driver knows of an address.
struct Place {
    unsigned type = 0;
    unsigned is_managed = 0;
    int device = -1;
    CUcontext context = nullptr;  ///< None for memory from a pool, or mapped by hand.
    CUdeviceptr range = 0;        ///< The start of its allocation, or of the addresses reserved with it.
    bool is_known = false;

    [[nodiscard]] bool is_pageable() const { return is_known && type == 0 && range == 0; }
    [[nodiscard]] bool is_on_gpu() const { return type == CU_MEMORYTYPE_DEVICE; }
};

Place place_of(CUdeviceptr address) {
    Place place;
    std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT,
                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR};
    std::array<void*, wanted.size()> answers{&place.type, &place.is_managed, &place.device,
                                             static_cast<void*>(&place.context), &place.range};
    place.is_known = driver().cuPointerGetAttributes(wanted.size(), wanted.data(), answers.data(), address) ==
                     CUDA_SUCCESS;
    return place;
}

/// The kernel reads a signal mask before it looks at what to do with it, and we ask for nothing valid.
bool is_readable(std::uint64_t address) {
    constexpr std::size_t mask_size = 8;
    const std::uint64_t aligned = address - address % mask_size;
    return aligned != 0 &&
           (syscall(SYS_rt_sigprocmask, -1, aligned, nullptr, mask_size) == 0 || errno != EFAULT);
}

/// The driver refuses a copy that leaves its allocation, though each of our pieces might lie in one.
bool lies_in_gpus_own_memory(CUdeviceptr start, Bytes size, CUcontext context, int device) {
    const CUdeviceptr range = place_of(start).range;
    for (CUdeviceptr next = start; next - start < size.count;) {
        const Place place = place_of(next);
        CUdeviceptr base = 0;
        std::size_t length = 0;
        if (!place.is_on_gpu() || place.is_managed != 0 || place.device != device || place.range != range ||
            (place.context != nullptr && place.context != context) ||
            driver().cuMemGetAddressRange(&base, &length, next) != CUDA_SUCCESS || base + length <= next)
            return false;
        next = base + length;
    }
    return true;
}

/// Where it is not, the GPU reaches pageable memory by itself, and the driver stages nothing.
bool is_across_a_link(CUdevice device) {
    for (const auto attribute :
         {CU_DEVICE_ATTRIBUTE_INTEGRATED, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES}) {
        int value = 1;
        driver().cuDeviceGetAttribute(&value, attribute, device);
        if (value != 0) return false;
    }
    return true;
}

bool is_partly_registered(std::uint64_t start, Bytes size, const RegisteredStarts& registered) {
    return !place_of(start + size.count - 1).is_pageable() || registered.any_of([&](std::uint64_t other) {
        return other - start < size.count && !place_of(other).is_pageable();
    });
}

/// The legacy stream gives an error while a stream that it would wait for is capturing.
std::optional<Fate> objection_to(CUstream stream, CUcontext context) {
    auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = driver().cuStreamIsCapturing(stream, &capture);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return Fate::capturing;
    CUcontext owner = nullptr;
    if (result != CUDA_SUCCESS || driver().cuStreamGetCtx(stream, &owner) != CUDA_SUCCESS || owner != context)
        return Fate::unproven;
    return std::nullopt;
}

std::optional<Way> way_of(const CopyCall& call) {
    if (call.way != Way::by_address) return call.way;
    const bool ends_on_gpu = place_of(call.arguments.to).is_on_gpu();
    if (ends_on_gpu == place_of(call.arguments.from).is_on_gpu()) return std::nullopt;
    return ends_on_gpu ? Way::upload : Way::download;
}

}  // namespace

std::optional<Vetted> vet(const CopyCall& call, Thresholds from, const RegisteredStarts& registered) {
    const auto way = way_of(call);
    const bool is_upload = way == Way::upload;
    const Bytes size{call.arguments.bytes};
    if (!way || !from.admit(size, is_upload, false)) return std::nullopt;

    const std::uint64_t host = is_upload ? call.arguments.from : call.arguments.to;
    const CUdeviceptr on_gpu = is_upload ? call.arguments.to : call.arguments.from;
    const Place start = place_of(host);
    if (start.type == CU_MEMORYTYPE_HOST)
        return Vetted{place_of(host + size.count - 1).is_pageable() ? Fate::partly_registered : Fate::pinned};
    if (!from.admit(size, is_upload, call.is_async)) return Vetted{Fate::returns_early};

    Vetted vetted;
    CUcontext context = nullptr;
    if (!start.is_pageable() || driver().cuCtxGetCurrent(&context) != CUDA_SUCCESS || context == nullptr ||
        driver().cuCtxGetId(context, &vetted.context) != CUDA_SUCCESS ||
        driver().cuCtxGetDevice(&vetted.device) != CUDA_SUCCESS || !is_across_a_link(vetted.device) ||
        !lies_in_gpus_own_memory(on_gpu, size, context, vetted.device) || !is_readable(host) ||
        !is_readable(host + size.count - 1))
        return Vetted{Fate::unproven};
    if (is_partly_registered(host, size, registered)) return Vetted{Fate::partly_registered};

    auto* stream = static_cast<CUstream>(call.arguments.stream);
    if (stream == nullptr) stream = call.is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    if (const auto objection = objection_to(stream, context)) return Vetted{*objection};

    vetted.fate = is_upload ? Fate::uploaded : Fate::downloaded;
    vetted.ends = {.host = {std::bit_cast<std::byte*>(host), size.count},
                   .device = {.address = on_gpu, .size = size},
                   .stream = stream,
                   .is_upload = is_upload};
    return vetted;
}

}  // namespace pinscope::boost
