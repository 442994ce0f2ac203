// rare_subject STEP: uses memory, or CUPTI, in one way that few programs do.
#include <cudaProfiler.h>
#include <cupti.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/fake/rare_calls.hpp"

namespace {

constexpr std::size_t size = std::size_t{1} << 20U;
CUdeviceptr device = 0;

char* pinned_block() {
    void* block = nullptr;
    cuMemHostAlloc(&block, size, 0);
    return static_cast<char*>(std::memset(block, 1, size));
}

void upload_ten() {
    const std::vector<char> data(size);
    for (int time = 0; time < 10; ++time) cuMemcpyHtoDAsync(device, data.data(), size, nullptr);
}

void reuse_an_address() {
    char* block = pinned_block();
    cuMemcpyHtoDAsync(device, block, size, nullptr);
    fake::reset_device();
    std::vector<char> host(4096);
    cuMemcpyDtoHAsync(host.data(), std::bit_cast<CUdeviceptr>(block), host.size(), nullptr);
    cuStreamSynchronize(nullptr);
    mprotect(block, size, PROT_READ | PROT_WRITE);
    std::free(block);
}

void with_a_block(const std::function<void(char*)>& use) {
    char* block = pinned_block();
    use(block);
    cuStreamSynchronize(nullptr);
    cuMemFreeHost(block);
}

void copy_managed_memory(char* /*block*/) {
    void* managed = fake::allocate_managed(size);
    cuMemcpyHtoDAsync(device, managed, 64, nullptr);
    cuMemcpyDtoHAsync(managed, device, size, nullptr);
}

void copy_words_of_every_kind() {
    alignas(4096) static std::array<char, 4096> page;
    void* managed = fake::allocate_managed(size);
    const auto upload_twice = [](const void* word) {
        for (int time = 0; time < 2; ++time) cuMemcpyHtoDAsync(device, word, 4, nullptr);
    };
    upload_twice(page.data());
    for (std::size_t at = 0; at < size; at += page.size()) upload_twice(static_cast<char*>(managed) + at);
    cuMemHostRegister(page.data(), page.size(), 0);
    upload_twice(page.data());
    cuStreamSynchronize(nullptr);
    cuMemHostUnregister(page.data());
    upload_twice(page.data());
}

void copy_what_was_unmapped() {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cuMemHostRegister(memory, size, 0);
    mprotect(memory, size, PROT_NONE);
    cuMemcpyHtoDAsync(device, memory, 64, nullptr);
    cuStreamSynchronize(nullptr);
}

void launch_on_the_gpus_address(char* block) {
    CUdeviceptr address = 0;
    cuMemHostGetDevicePointer(&address, block, 0);
    CUfunction idle = nullptr;
    cuModuleGetFunction(&idle, nullptr, "idle");
    void* argument = &address;
    cuLaunchKernel(idle, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);
}

void copy_with_attributes(char* block) {
    const std::array<std::uint64_t, 5> parameters{device, std::bit_cast<std::uint64_t>(block), size, 0, 0};
    fake::upload_through("cuMemcpyWithAttributesAsync", parameters.data(), size);
}

void let_another_profiler(const std::function<void()>& interfere) {
    upload_ten();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    interfere();
    upload_ten();
}

/// Prints how many objects the tracer made meanwhile.
void launch_graphs_after_copies() {
    const int before = fake::objects_alive();
    cuProfilerStart();
    for (int time = 1; time <= 3; ++time) {
        cuMemcpyDtoDAsync(device + 256, device, 4, nullptr);
        if (time == 3) cuProfilerStop(), cuProfilerStart();
        if (cuGraphLaunch(nullptr, nullptr) != CUDA_SUCCESS) _exit(1);
    }
    cuCtxSynchronize();
    std::printf("%d\n", fake::objects_alive() - before);
}

}  // namespace

int main(int /*count*/, char** arguments) {
    const std::map<std::string, std::function<void()>> steps{
        {"reset", reuse_an_address},
        {"managed", [] { with_a_block(copy_managed_memory); }},
        {"words", copy_words_of_every_kind},
        {"unmapped", copy_what_was_unmapped},
        {"prefetch", [] { upload_ten(), fake::prefetch(); }},
        {"own-address", [] { with_a_block(launch_on_the_gpus_address); }},
        {"attributes", [] { with_a_block(copy_with_attributes); }},
        {"unknown-copy",
         [] {
             with_a_block(
                 [](char* /*block*/) { fake::upload_through("cuMemcpyOfTomorrowAsync", nullptr, size); });
         }},
        {"graph-of-kernels", launch_graphs_after_copies},
        {"graph-of-copies", [] { fake::add_copy_node(), launch_graphs_after_copies(); }},
        {"records-off",
         [] { let_another_profiler([] { cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMCPY); }); }},
        {"unsubscribed", [] { let_another_profiler([] { cuptiUnsubscribe(nullptr); }); }},
        {"print-to-closed", [] { upload_ten(), _exit(write(STDOUT_FILENO, "x", 1) < 0 ? 0 : 1); }}};
    cuInit(0);
    cuMemAlloc(&device, size);
    steps.at(arguments[1])();
    cuMemFree(device);
}
