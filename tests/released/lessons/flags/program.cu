#include "lesson.cuh"

__global__ void put(int* a) {
    *a = 7;
}

constexpr size_t size = 4096;
alignas(size) int ordinary[size / sizeof(int)];

void make_mistakes() {
    void* host = ordinary;
    CUdeviceptr device, pointer;
    cuMemAlloc(&device, size);
    cuMemcpyHtoD(device, host, size);
    // show: wrong
    auto unpinned =  // not pinned
        cuMemHostGetDevicePointer(&pointer, host, 0);
    auto swapped =  // swapped
        cuMemcpyDtoH((void*)device, (CUdeviceptr)host, size);

    std::printf("unpinned: %s\nswapped: %s\n", name_of(unpinned), name_of(swapped));
}

int* pinned(const std::string& kind, unsigned flags) {
    void* block = ordinary;
    kind == "registered" ? cuMemHostRegister(block, size, flags) : cuMemHostAlloc(&block, 2 * size, flags);
    // A pool hands out parts of a larger block.
    return static_cast<int*>(block) + (kind == "pool" ? size / sizeof(int) : 0);
}

int tried, working, same_pointer;

void try_memory(unsigned context_flags, const std::string& kind, unsigned flags) {
    CUdeviceptr pointer = 0;
    // show: right
    int* array = pinned(kind, flags);
    *array = 0;
    auto result =  //
        cuMemHostGetDevicePointer(&pointer, array, 0);
    if (!result) put<<<1, 1>>>((int*)pointer);
    cuCtxSynchronize();
    bool works = *array == 7;

    const bool is_same = pointer == (CUdeviceptr)array;
    std::printf("%s | %s | %s | %s | %s\n", context_flags ? "MAP_HOST" : "no flag", kind.c_str(),
                flags ? "DEVICEMAP" : "no flag", works || result ? name_of(result) : "not written",
                is_same ? "yes" : "no");
    ++tried;
    working += works;
    same_pointer += is_same;
    if (kind == "registered") cuMemHostUnregister(array);
}

void make_context(unsigned flags) {
    CUcontext context;
#if CUDA_VERSION >= 13000
    cuCtxCreate(&context, nullptr, flags, 0);
#else
    cuCtxCreate(&context, flags, 0);
#endif
}

int main(int count, char** arguments) {
    cuInit(0);
    if (is_wrong(count, arguments)) {
        make_context(0);
        make_mistakes();
        return status();
    }
    std::puts("context | memory | its flag | a kernel's write | same pointer");
    for (const unsigned context_flags : {0, int{CU_CTX_MAP_HOST}}) {
        make_context(context_flags);
        for (const char* kind : {"allocated", "registered", "pool"}) {
            for (const unsigned flags : {0, CU_MEMHOSTALLOC_DEVICEMAP})
                try_memory(context_flags, kind, flags);
        }
    }
    std::printf("tried: %d\nworking: %d\nsame_pointer: %d\n", tried, working, same_pointer);
    return status();
}
