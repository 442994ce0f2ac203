// The driver's side of the fake.
#include <cudaProfiler.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "tests/fake/fake.hpp"
#include "tests/fake/ranges.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
namespace {

constexpr std::size_t device_memory = std::size_t{1} << 30U;

using fake::live_objects;

std::atomic<CUmodule> last_module = nullptr;

CUresult made(auto* handle, auto* object) {
    *handle = reinterpret_cast<std::remove_pointer_t<decltype(handle)>>(object);
    ++live_objects;
    return CUDA_SUCCESS;
}

CUresult destroyed(void* object) {
    std::free(object);
    --live_objects;
    return CUDA_SUCCESS;
}

void* allocate(std::size_t bytes) {
    const std::size_t unit = bytes >= 4096 ? 4096 : 256;
    return std::aligned_alloc(unit, (bytes + unit - 1) / unit * unit);
}

CUresult answer(auto* where, auto value) {
    *where = value;
    return CUDA_SUCCESS;
}

/// As a copy engine does, it gets past the protection of the host's pages.
void move_by_engine(void* to, const void* from, std::size_t bytes, bool is_upload) {
    const int memory = open("/proc/self/mem", O_RDWR);
    is_upload ? syscall(SYS_pread64, memory, to, bytes, from)
              : syscall(SYS_pwrite64, memory, from, bytes, to);
    close(memory);
}

/// The quirks that strike at copies of 1 MiB let a sweep measure its small points first.
CUresult copy(void* to, const void* from, std::size_t bytes, CUpti_ActivityMemcpyKind kind, CUstream stream) {
    const bool is_large = bytes == std::size_t{1} << 20U;
    if (is_large && fake::has_quirk("crash-on-large")) std::abort();
    if (is_large && fake::has_quirk("fault-on-large")) return CUDA_ERROR_ILLEGAL_ADDRESS;
    if (is_large && fake::has_quirk("stall-on-large")) std::this_thread::sleep_for(std::chrono::seconds(60));
    const std::size_t locked =
        fake::Ranges::locked().room_at(kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? from : to);
    if (locked > 0 && locked < bytes) return CUDA_ERROR_INVALID_VALUE;
    const std::size_t room =
        fake::Ranges::on_device().room_at(kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? to : from);
    if (room > 0 && room < bytes) return CUDA_ERROR_INVALID_VALUE;
    static std::atomic<unsigned> pieces = 0;
    if (locked > 0 && fake::has_quirk("pieces-fail") && ++pieces % 2 == 0) return CUDA_ERROR_OUT_OF_MEMORY;
    fake::queue_copy(stream, kind, locked > 0, bytes, [=] {
        if (fake::has_quirk("own-engine"))
            return move_by_engine(to, from, bytes, kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
        // The CPU may not read managed memory here.
        if (!fake::has_quirk("moves-no-data"))
            std::memcpy(to, from, fake::has_quirk("short-copies") ? bytes - 1 : bytes);
    });
    if (locked == 0) fake::wait_for(stream);
    return CUDA_SUCCESS;
}

/// CUDA_VISIBLE_DEVICES gives the cards their numbers; without it there is one.
char card_of(CUdevice device) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible != nullptr ? visible[std::ptrdiff_t{2} * device] : '\0';
}

}  // namespace

bool fake::has_quirk(std::string_view word) {
    const char* quirks = std::getenv("FAKE_CUDA");
    return quirks != nullptr && std::string_view(quirks).find(word) != std::string_view::npos;
}

extern "C" int fake_cuda_live_objects() {
    return live_objects;
}

CUresult cuInit(unsigned) {
    static const bool injected = [] {
        const char* path = std::getenv("CUDA_INJECTION64_PATH");
        void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
        return library != nullptr &&
               reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))() != 0;
    }();
    static_cast<void>(injected);
    return fake::has_quirk("no-device") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
    return answer(version, fake::has_quirk("old-driver") ? 12080 : 13000);
}
CUresult cuDeviceGetCount(int* count) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return answer(count, visible != nullptr ? static_cast<int>(std::strlen(visible) + 1) / 2 : 1);
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return answer(device, ordinal);
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    return answer(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) {
    return answer(bytes, device_memory);
}
CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
    return answer(free, *total = device_memory);
}
CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
    std::strncpy(name,
                 (card_of(device) != '\0' ? std::string("Fake GPU ") + card_of(device) : "Fake GPU").c_str(),
                 static_cast<std::size_t>(size));
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice device) {
    std::strncpy(address,
                 (std::string("FFFF:FF:1F.") + (card_of(device) != '\0' ? card_of(device) : '7')).c_str(),
                 static_cast<std::size_t>(size));
    return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult result, const char** name) {
    static const auto& names =
        *new std::map<CUresult, const char*>{{CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
                                             {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
                                             {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
                                             {CUDA_ERROR_NOT_FOUND, "CUDA_ERROR_NOT_FOUND"},
                                             {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"}};
    return answer(name, names.contains(result) ? names.at(result) : "CUDA_ERROR_UNKNOWN");
}
CUresult cuGetErrorString(CUresult, const char** text) {
    return answer(text, "the fake says no");
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
    return made(context, &live_objects);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
    return destroyed(nullptr);
}
CUresult cuCtxSetCurrent(CUcontext) {
    return CUDA_SUCCESS;
}
CUresult cuProfilerStart() {
    return fake::traced("cuProfilerStart", nullptr, [] { return CUDA_SUCCESS; });
}
CUresult cuProfilerStop() {
    return fake::traced("cuProfilerStop", nullptr, [] { return CUDA_SUCCESS; });
}

CUresult cuMemAlloc(CUdeviceptr* pointer, std::size_t bytes) {
    const cuMemAlloc_v2_params parameters{pointer, bytes};
    return fake::traced("cuMemAlloc_v2", &parameters, [&] {
        if (bytes > device_memory) return CUDA_ERROR_OUT_OF_MEMORY;
        void* memory = allocate(bytes);
        fake::Ranges::on_device().add(memory, bytes);
        return made(pointer, memory);
    });
}
CUresult cuMemFree(CUdeviceptr pointer) {
    return fake::traced("cuMemFree_v2", &pointer, [&] {
        fake::wait_for_all();
        fake::Ranges::on_device().remove(std::bit_cast<void*>(pointer));
        return destroyed(std::bit_cast<void*>(pointer));
    });
}
CUresult cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
    const cuMemHostAlloc_params parameters{pointer, bytes, flags};
    return fake::traced("cuMemHostAlloc", &parameters, [&] {
        if (bytes > std::size_t{4} << 20U && fake::has_quirk("little-to-lock"))
            return CUDA_ERROR_OUT_OF_MEMORY;
        // As in the real one, no page of it holds any of the heap.
        made(pointer, allocate(std::max<std::size_t>(bytes, 4096)));
        fake::Ranges::locked().add(*pointer, bytes);
        return CUDA_SUCCESS;
    });
}
CUresult cuMemFreeHost(void* pointer) {
    const cuMemFreeHost_params parameters{pointer};
    return fake::traced("cuMemFreeHost", &parameters, [&] {
        fake::Ranges::locked().remove(pointer);
        return destroyed(pointer);
    });
}
CUresult cuMemHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
    const cuMemHostRegister_v2_params parameters{pointer, bytes, flags};
    return fake::traced("cuMemHostRegister_v2", &parameters, [&] {
        if (fake::has_quirk("cannot-register")) return CUDA_ERROR_OUT_OF_MEMORY;
        if (fake::Ranges::locked().room_at(pointer) > 0) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
        fake::Ranges::locked().add(pointer, bytes);
        ++live_objects;
        return CUDA_SUCCESS;
    });
}
CUresult cuMemHostUnregister(void* pointer) {
    const cuMemHostUnregister_params parameters{pointer};
    return fake::traced("cuMemHostUnregister", &parameters, [&] {
        fake::Ranges::locked().remove(pointer);
        return destroyed(nullptr);
    });
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr* device, void* host, unsigned flags) {
    const cuMemHostGetDevicePointer_v2_params parameters{device, host, flags};
    return fake::traced("cuMemHostGetDevicePointer_v2", &parameters, [&] {
        return answer(device, std::bit_cast<CUdeviceptr>(host) +
                                  (fake::has_quirk("own-addresses") ? CUdeviceptr{1} << 56U : 0));
    });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
    const cuMemcpyHtoDAsync_v2_params parameters{to, from, bytes, stream};
    return fake::traced("cuMemcpyHtoDAsync_v2", &parameters, [&] {
        if (fake::has_quirk("slow-pageable") && fake::Ranges::locked().room_at(from) == 0)
            std::this_thread::sleep_for(std::chrono::nanoseconds(bytes / 2));
        return copy(std::bit_cast<void*>(to), from, bytes, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, stream);
    });
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    const cuMemcpyDtoHAsync_v2_params parameters{to, from, bytes, stream};
    return fake::traced("cuMemcpyDtoHAsync_v2", &parameters, [&] {
        return copy(to, std::bit_cast<void*>(from), bytes, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, stream);
    });
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
    const cuMemcpyHtoD_v2_params parameters{to, from, bytes};
    return fake::traced("cuMemcpyHtoD_v2", &parameters, [&] {
        const CUresult result =
            copy(std::bit_cast<void*>(to), from, bytes, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, nullptr);
        return fake::wait_for(nullptr), result;
    });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
    std::memset(std::bit_cast<void*>(to), value, bytes);
    // Only the fill that closes a copy has a record.
    if (fake::has_open_copy()) fake::record_memset(stream);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void*) {
    return made(module, allocate(1));
}
CUresult cuModuleUnload(CUmodule module) {
    const cuModuleUnload_params parameters{module};
    return fake::traced("cuModuleUnload", &parameters, [&] { return destroyed(module); });
}
extern "C" CUresult cuFuncGetModule(CUmodule* module, CUfunction) {
    return answer(module, last_module.load());
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    last_module = module;
    *function = std::bit_cast<CUfunction>(fake::find_function(name));
    return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* size, CUmodule module, const char* name) {
    const cuModuleGetGlobal_v2_params parameters{address, size, module, name};
    return fake::traced("cuModuleGetGlobal_v2", &parameters, [&] {
        *size = sizeof fake::global_pointer;
        return std::string_view(name) == "my_array"
                   ? answer(address, std::bit_cast<CUdeviceptr>(&fake::global_pointer))
                   : CUDA_ERROR_NOT_FOUND;
    });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction) {
    return answer(value, attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : 1024);
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
    return CUDA_SUCCESS;
}

// NVRTC asks for this, to use the driver's cache.
CUresult cuGetExportTable(const void**, const CUuuid*) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

// There is no assembler.
CUresult cuLinkCreate(unsigned, CUjit_option*, void**, CUlinkState*) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuLinkAddData(CUlinkState, CUjitInputType, void*, std::size_t, const char*, unsigned, CUjit_option*,
                       void**) {
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLinkComplete(CUlinkState, void**, std::size_t*) {
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLinkDestroy(CUlinkState) {
    return CUDA_ERROR_INVALID_HANDLE;
}

extern "C" CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* offset,
                                       std::size_t* size) {
    const auto& kernel = *std::bit_cast<const fake::Function*>(function);
    if (index >= (kernel.takes_one_struct ? 1 : kernel.parameters)) return CUDA_ERROR_INVALID_VALUE;
    return answer(offset, index * (*size = 8 * (kernel.takes_one_struct ? kernel.parameters : 1)));
}
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void** arguments, void** extra) {
    const cuLaunchKernel_params parameters{function, grid_x, grid_y, grid_z,    block_x, block_y,
                                           block_z,  shared, stream, arguments, extra};
    return fake::traced("cuLaunchKernel", &parameters, [&] {
        const auto& kernel = *std::bit_cast<const fake::Function*>(function);
        if (kernel.name == "faulty") return CUDA_ERROR_ILLEGAL_ADDRESS;
        std::vector<std::uint64_t> values(kernel.parameters);
        for (std::size_t at = 0; at < values.size(); ++at)
            std::memcpy(
                &values[at],
                kernel.takes_one_struct ? static_cast<std::uint64_t*>(arguments[0]) + at : arguments[at],
                sizeof values[at]);
        fake::queue_kernel(stream, kernel.name.c_str(), kernel.name == "spin" ? values.front() : 0,
                           [&kernel, values]() mutable {
                               std::vector<void*> places;
                               for (auto& value : values) places.push_back(&value);
                               fake::run_function(kernel, places.data());
                           });
        return CUDA_SUCCESS;
    });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
