// The driver's functions that the bundled lessons call, found at run time. To link libcuda would make every
// package depend on it, and the wheel's platform tag untrue.
#include <cuda.h>
#include <dlfcn.h>

#include <cstddef>

namespace {

template <class... Arguments>
CUresult forward(const char* name, Arguments... arguments) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
    return function != nullptr ? reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...)
                               : CUDA_ERROR_NOT_INITIALIZED;
}

}  // namespace

// cuda.h gives each its version's suffix, which __func__ then has too.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
    return forward(__func__, context, parameters, flags, device);
}
#else
CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
    return forward(__func__, context, flags, device);
}
#endif
CUresult cuCtxSynchronize() {
    return forward(__func__);
}
CUresult cuGetErrorName(CUresult error, const char** name) {
    return forward(__func__, error, name);
}
CUresult cuInit(unsigned flags) {
    return forward(__func__, flags);
}
CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
    return forward(__func__, kernel, blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z,
                   shared_bytes, stream, arguments, extra);
}
CUresult cuMemAlloc(CUdeviceptr* device, std::size_t bytes) {
    return forward(__func__, device, bytes);
}
CUresult cuMemHostAlloc(void** host, std::size_t bytes, unsigned flags) {
    return forward(__func__, host, bytes, flags);
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr* device, void* host, unsigned flags) {
    return forward(__func__, device, host, flags);
}
CUresult cuMemHostRegister(void* host, std::size_t bytes, unsigned flags) {
    return forward(__func__, host, bytes, flags);
}
CUresult cuMemHostUnregister(void* host) {
    return forward(__func__, host);
}
CUresult cuMemcpyDtoH(void* host, CUdeviceptr device, std::size_t bytes) {
    return forward(__func__, host, device, bytes);
}
CUresult cuMemcpyHtoD(CUdeviceptr device, const void* host, std::size_t bytes) {
    return forward(__func__, device, host, bytes);
}
CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule module, const char* name) {
    return forward(__func__, kernel, module, name);
}
CUresult cuModuleGetGlobal(CUdeviceptr* device, std::size_t* bytes, CUmodule module, const char* name) {
    return forward(__func__, device, bytes, module, name);
}
CUresult cuModuleLoad(CUmodule* module, const char* path) {
    return forward(__func__, module, path);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
