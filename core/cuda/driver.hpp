#pragma once

#include <cuda.h>

#include <string_view>

// Internal to the library: the other headers in this folder do not need cuda.h.
namespace pinscope::cuda {

#define PINSCOPE_DRIVER_FUNCTIONS(X) \
    X(cuCtxGetCurrent)               \
    X(cuCtxGetDevice)                \
    X(cuCtxGetId)                    \
    X(cuCtxSetCurrent)               \
    X(cuCtxSynchronize)              \
    X(cuDeviceGet)                   \
    X(cuDeviceGetAttribute)          \
    X(cuDeviceGetCount)              \
    X(cuDeviceGetName)               \
    X(cuDeviceGetPCIBusId)           \
    X(cuDevicePrimaryCtxRelease)     \
    X(cuDevicePrimaryCtxRetain)      \
    X(cuDeviceTotalMem)              \
    X(cuDriverGetVersion)            \
    X(cuEventCreate)                 \
    X(cuEventDestroy)                \
    X(cuEventQuery)                  \
    X(cuEventRecord)                 \
    X(cuEventSynchronize)            \
    X(cuFuncGetAttribute)            \
    X(cuFuncSetAttribute)            \
    X(cuGetErrorName)                \
    X(cuGetErrorString)              \
    X(cuInit)                        \
    X(cuLaunchKernel)                \
    X(cuLinkAddData)                 \
    X(cuLinkComplete)                \
    X(cuLinkCreate)                  \
    X(cuLinkDestroy)                 \
    X(cuMemAlloc)                    \
    X(cuMemFree)                     \
    X(cuMemFreeHost)                 \
    X(cuMemGetAddressRange)          \
    X(cuMemGetInfo)                  \
    X(cuMemHostAlloc)                \
    X(cuMemHostGetDevicePointer)     \
    X(cuMemHostRegister)             \
    X(cuMemHostUnregister)           \
    X(cuMemcpyDtoHAsync)             \
    X(cuMemcpyHtoDAsync)             \
    X(cuMemsetD8Async)               \
    X(cuModuleGetFunction)           \
    X(cuModuleGetGlobal)             \
    X(cuModuleLoadData)              \
    X(cuModuleUnload)                \
    X(cuPointerGetAttributes)        \
    X(cuStreamCreate)                \
    X(cuStreamDestroy)               \
    X(cuStreamGetCtx)                \
    X(cuStreamIsCapturing)           \
    X(cuStreamSynchronize)           \
    X(cuStreamWaitEvent)             \
    X(cuThreadExchangeStreamCaptureMode)

/// The driver's entry points. cuda.h renames many to a versioned symbol, and the members follow.
struct Driver {
#define PINSCOPE_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(*-macro-parentheses)
    PINSCOPE_DRIVER_FUNCTIONS(PINSCOPE_DECLARE)
#undef PINSCOPE_DECLARE

    /// The first cuEventElapsedTime, which drivers older than the toolkit also have.
    CUresult (*elapsed_time)(float*, CUevent, CUevent) = nullptr;
    /// cuFuncGetParamInfo; null before CUDA 12.4.
    CUresult (*parameter_info)(CUfunction, std::size_t, std::size_t*, std::size_t*) = nullptr;
};

/// Loads libcuda on first use. Throws GpuError.
const Driver& driver();

/// Throws CudaError unless the result is success.
void check(CUresult result, std::string_view call);

}  // namespace pinscope::cuda

#define PINSCOPE_CALL(function, ...) \
    ::pinscope::cuda::check(::pinscope::cuda::driver().function(__VA_ARGS__), #function)
