#include "core/cuda/error.hpp"

#include <fmt/core.h>

#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

std::string_view remedy(CUresult result, std::string_view call) {
    switch (result) {
        case CUDA_ERROR_OUT_OF_MEMORY:
            return call.starts_with("cuMemHost")
                       ? "Lock less memory, or raise the limit that `ulimit -l` shows"
                       : "Use a smaller size, or stop the other programs that nvidia-smi lists";
        case CUDA_ERROR_NO_DEVICE:
            return "Check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it";
        case CUDA_ERROR_STUB_LIBRARY:
            return "Take the toolkit's stubs folder out of LD_LIBRARY_PATH, and install the NVIDIA driver";
        case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
            return "The driver's library and kernel module differ: reboot, or reinstall the driver";
        case CUDA_ERROR_DEVICE_UNAVAILABLE:
            return "Another program holds the GPU exclusively: wait for it, or pick another GPU";
        case CUDA_ERROR_NO_BINARY_FOR_GPU:
        case CUDA_ERROR_INVALID_IMAGE:
        case CUDA_ERROR_INVALID_PTX:
        case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
            return "Use code built for this GPU, by a toolkit no newer than the driver";
        case CUDA_ERROR_NOT_SUPPORTED: return "This GPU or system cannot do it: use another mode";
        case CUDA_ERROR_NOT_FOUND: return "Check the name; a C++ kernel needs extern \"C\" to keep it";
        case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
            return "Part of this range is pinned already: register each page once";
        case CUDA_ERROR_INVALID_CONTEXT: return "Create a Context, or call make_current() on this thread";
        case CUDA_ERROR_INVALID_VALUE: return "Check the call's pointers, sizes and launch shape";
        case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return "Use fewer threads in a block";
        case CUDA_ERROR_LAUNCH_TIMEOUT:
            return "The display's watchdog stopped a kernel: use a smaller size, or a GPU with no display";
        case CUDA_ERROR_ILLEGAL_ADDRESS:
        case CUDA_ERROR_MISALIGNED_ADDRESS:
        case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        case CUDA_ERROR_LAUNCH_FAILED:
            return "A kernel faulted, and only a new process can use the GPU again: check its indices";
        default: return "Run `pinscope doctor`, and see whether nvidia-smi reports a problem";
    }
}

}  // namespace

bool CudaError::is_out_of_memory() const {
    return result_ == CUDA_ERROR_OUT_OF_MEMORY;
}

bool CudaError::is_unsupported() const {
    return result_ == CUDA_ERROR_NOT_SUPPORTED;
}

void check(CUresult result, std::string_view call) {
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    const char* cause = nullptr;
    driver().cuGetErrorName(result, &name);
    driver().cuGetErrorString(result, &cause);
    throw CudaError(fmt::format("{} failed: {} ({}). {}", call, cause != nullptr ? cause : "unknown error",
                                name != nullptr ? name : std::to_string(result), remedy(result, call)),
                    result);
}

}  // namespace pinscope::cuda
