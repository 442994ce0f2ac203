// Plays a framework for Python: it stages an array on a thread of its own, and uploads it from there.
#include <cuda.h>

#include <bit>
#include <string>
#include <thread>

extern "C" void ask_about(const char* array) {
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    cuPointerGetAttributes(1, &wanted, &answer, std::bit_cast<CUdeviceptr>(array));
}

extern "C" void upload_on_a_worker(char* device, const char* array, unsigned bytes) {
    const std::jthread worker([=] {
        const std::string staged(array, bytes);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        cuMemcpyHtoDAsync(std::bit_cast<CUdeviceptr>(device), staged.data(), bytes, nullptr);
    });
}
