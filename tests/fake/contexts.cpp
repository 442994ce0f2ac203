// What boost asks of the driver, and the ways in which a program finds a copy function.
#include <unistd.h>

#include <bit>
#include <map>

#include "tests/fake/fake.hpp"
#include "tests/fake/ranges.hpp"
#include "tests/fake/rare_calls.hpp"

namespace {

std::atomic<unsigned long long> context_number = 1;
std::atomic<CUstream> capturing_stream = nullptr;
const pid_t first_process = getpid();

bool is_on_device(CUdeviceptr address) {
    return fake::Ranges::on_device().room_at(std::bit_cast<void*>(address)) > 0;
}

CUresult copy_of_tomorrow(CUdeviceptr /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
    return CUDA_ERROR_UNKNOWN;
}

}  // namespace

void fake::renew_context() {
    Ranges::locked().take_all();
    ++context_number;
}

void fake::begin_capture(CUstream stream) {
    capturing_stream = stream;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuCtxGetCurrent(CUcontext* context) {
    *context = fake::context();
    return getpid() == first_process ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}
CUresult cuCtxGetId(CUcontext /*context*/, unsigned long long* id) {
    return *id = context_number, CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) {
    return *device = 0, CUDA_SUCCESS;
}
CUresult cuStreamGetCtx(CUstream /*stream*/, CUcontext* context) {
    return cuCtxGetCurrent(context);
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    *status = stream == capturing_stream ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}
CUresult cuMemGetAddressRange(CUdeviceptr* base, std::size_t* size, CUdeviceptr address) {
    *base = std::bit_cast<CUdeviceptr>(fake::Ranges::on_device().start_of(std::bit_cast<void*>(address)));
    *size = fake::Ranges::on_device().room_at(std::bit_cast<void*>(*base));
    return *base != 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    return is_on_device(to) ? cuMemcpyHtoDAsync(to, std::bit_cast<void*>(from), bytes, stream)
                            : cuMemcpyDtoHAsync(std::bit_cast<void*>(to), from, bytes, stream);
}
extern "C" CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void* from, std::size_t bytes) {
    cuStreamSynchronize(CU_STREAM_PER_THREAD);
    return cuMemcpyHtoDAsync(to, from, bytes, CU_STREAM_PER_THREAD);
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* /*status*/) {
    const auto address = [](auto* pointer) { return reinterpret_cast<void*>(pointer); };
    const bool is_per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    const std::map<std::string_view, void*> known{
        {"cuGetProcAddress", address(cuGetProcAddress)},
        {"cuMemcpyHtoD", version > 90'000 ? address(copy_of_tomorrow)
                                          : address(is_per_thread ? cuMemcpyHtoD_v2_ptds : cuMemcpyHtoD)}};
    *function = known.contains(name) ? known.at(name) : nullptr;
    return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
