// subject STEP...: does the named steps in turn. A mark in a comment names a line that the tests look for.
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr std::size_t size = 65536;

CUdeviceptr device_buffer() {
    CUdeviceptr device = 0;
    cuInit(0);
    cuMemAlloc(&device, size);
    return device;
}

void upload(int times) {
    const CUdeviceptr device = device_buffer();
    const std::string data = std::string("contents-of-a-buffer").append(size, 'x');
    for (int time = 0; time < times; ++time) {
        cuMemcpyHtoDAsync(device, data.data(), size, nullptr);  // pageable
    }
    cuStreamSynchronize(nullptr);
    cuMemFree(device);
}

void use_locked_memory() {
    const CUdeviceptr device = device_buffer();
    void* host = nullptr;
    cuMemHostAlloc(&host, size, CU_MEMHOSTALLOC_WRITECOMBINED);  // allocation
    cuMemcpyDtoHAsync(host, device, size, nullptr);              // locked
    CUfunction idle = nullptr;
    cuModuleGetFunction(&idle, nullptr, "idle");
    void* middle = static_cast<char*>(host) + 128;
    void* argument = &middle;
    cuLaunchKernel(idle, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);  // launch
    cuMemcpyDtoHAsync(middle, device, size, nullptr);                        // fails
    cuMemFreeHost(host);
    cuMemFree(device);
}

void change_a_source_in_flight() {
    const CUdeviceptr device = device_buffer();
    void* host = nullptr;
    cuMemHostAlloc(&host, size, 0);
    cuMemcpyHtoDAsync(device, host, size, nullptr);
    ++*static_cast<char*>(host);
    cuMemFreeHost(host);
    cuStreamSynchronize(nullptr);
    cuMemFree(device);
}

void map_memory() {
    static void* host = nullptr;
    cuMemHostAlloc(&host, 32 * size, CU_MEMHOSTALLOC_DEVICEMAP);
}

void in_a_child(const std::function<void()>& work) {
    if (const pid_t child = fork(); child != 0) {
        waitpid(child, nullptr, 0);
        return;
    }
    work();
    std::exit(0);
}

void upload_on_threads() {
    std::vector<std::jthread> threads(32);
    for (auto& thread : threads) thread = std::jthread(upload, 200);
}

void upload_in_a_range() {
    nvtxRangePushA("<loading>");
    upload(1);
    nvtxRangePop();
}

void upload_for_two_seconds() {
    for (int round = 0; round < 100; ++round) {
        upload(1);
        std::this_thread::sleep_for(20ms);
    }
}

void wait_for_a_signal() {
    std::signal(SIGTERM, [](int /*number*/) { _exit(42); });
    std::puts("ready");
    std::fflush(stdout);
    std::this_thread::sleep_for(60s);
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, std::function<void()>> steps{
        {"upload", [] { upload(3); }},
        {"many", [] { upload(100'000); }},
        {"locked", use_locked_memory},
        {"in-flight", change_a_source_in_flight},
        {"map", map_memory},
        {"threads", upload_on_threads},
        {"range", upload_in_a_range},
        {"serve", upload_for_two_seconds},
        {"fork", [] { in_a_child([] { upload(3); }); }},
        {"idle-fork", [] { in_a_child([] {}); }},
        {"exec", [&] { in_a_child([&] { execl(*arguments, *arguments, "upload", nullptr); }); }},
        {"print", [] { std::puts("to out"), std::fputs("to err\n", stderr); }},
        {"rest", [] { std::this_thread::sleep_for(1s); }},
        {"wait", wait_for_a_signal},
        {"exit-7", [] { std::exit(7); }},
        {"_exit", [] { _exit(0); }},
        {"abort", [] { std::abort(); }},
        {"kill", [] { std::raise(SIGKILL); }}};
    for (int at = 1; at < count; ++at) steps.at(arguments[at])();
}
