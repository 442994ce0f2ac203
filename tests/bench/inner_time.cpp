// Preloaded, it does for a binary what again.py does for a script: it starts CUDA before main(), and at the
// exit prints the time from there as INNER SECONDS. It acts only in the program that INNER_TIME_OF names.
#include <cuda.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "core/base/shared_library.hpp"

namespace {

std::chrono::steady_clock::time_point start;

void print_time() {
    std::printf("\nINNER %f\n",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

[[gnu::constructor]] void start_cuda() {
    const char* program = std::getenv("INNER_TIME_OF");
    if (program == nullptr || std::string_view(program) != program_invocation_name) return;
    const pinscope::SharedLibrary driver("libcuda.so.1");
    CUcontext context = nullptr;
    if (!driver || driver.find<decltype(cuInit)>("cuInit")(0) != CUDA_SUCCESS ||
        driver.find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&context, 0) !=
            CUDA_SUCCESS) {
        std::fputs("cannot start CUDA\n", stderr);
        std::_Exit(1);
    }
    start = std::chrono::steady_clock::now();
    std::atexit(print_time);
}

}  // namespace
