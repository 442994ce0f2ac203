// timed_subject STEP: work that takes time on the fake's streams, and a host that keeps it waiting. A mark in
// a comment names a line that the tests look for.
#include <cuda.h>
#include <cudaProfiler.h>
#include <nvtx3/nvToolsExt.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t size = std::size_t{4} << 20U;
CUdeviceptr device = 0;
char* pinned = nullptr;

void launch(const char* name, std::uint64_t value, CUstream stream = nullptr) {
    CUfunction kernel = nullptr;
    cuModuleGetFunction(&kernel, nullptr, name);
    void* argument = &value;
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr);  // launches
}

void spin(std::chrono::nanoseconds time, CUstream stream = nullptr) {
    launch("spin", static_cast<std::uint64_t>(time.count()), stream);
}

void order_work() {
    CUstream one = nullptr;
    CUstream other = nullptr;
    CUstream blocking = nullptr;
    CUevent event = nullptr;
    cuStreamCreate(&one, CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&other, CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&blocking, CU_STREAM_DEFAULT);
    cuEventCreate(&event, 0);
    spin(300ms, one);
    cuEventRecord(event, one);
    cuStreamWaitEvent(other, event, 0);
    cuMemcpyHtoDAsync(device, pinned, 1, other);  // follows an event
    cuEventRecord(event, other);
    cuEventSynchronize(event);  // waits for a copy

    spin(100ms, blocking);
    cuMemcpyHtoDAsync(device, pinned, 2, nullptr);
    spin(100ms, blocking);
    cuGraphLaunch(nullptr, one);
    while (cuStreamQuery(blocking) != CUDA_SUCCESS) {  // polls
    }
    for (int again = 0; again < 100; ++again) cuStreamQuery(blocking);
    cuCtxSynchronize();
    for (CUstream stream : {one, other, blocking}) cuStreamDestroy(stream);
    cuEventDestroy(event);
}

void wait_after_each_copy() {
    for (int round = 0; round < 20'000; ++round) {
        cuMemcpyHtoDAsync(device, pinned, 1, nullptr);  // queues each
        cuStreamSynchronize(nullptr);                   // waits for each
    }
}

void allocate_and_copy_rows() {
    const std::vector<char> image(std::size_t{4096} * 100);
    for (int frame = 0; frame < 3; ++frame) {
        CUDA_MEMCPY2D box{.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = image.data(),
                          .srcPitch = 4096,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstPitch = 512,
                          .WidthInBytes = 24,
                          .Height = 100};
        cuMemAlloc(&box.dstDevice, 51200);  // allocates
        cuMemcpy2DAsync(&box, nullptr);
        cuMemFree(box.dstDevice);  // frees
    }
}

__attribute__((noinline)) void decode(std::chrono::nanoseconds time) {
    for (const auto end = Clock::now() + time; Clock::now() < end;) {
        for (std::atomic<int> bit = 0; bit < 10'000; ++bit) continue;  // decodes
    }
}

void keep_the_gpu_waiting() {
    spin(1us);
    decode(300ms);
    spin(1us);
    std::this_thread::sleep_for(300ms);  // sleeps
    spin(1us);
    std::vector<char> noise(std::size_t{64} << 20U);
    spin(1us);
    if (getrandom(noise.data(), noise.size(), 0) < 0) std::abort();  // stays in the kernel
    decode(20ms);
    spin(1us);
}

std::atomic<int> profiler_ticks = 0;
std::atomic<int> stray_signals = 0;

void look_for_the_sampler() {
    struct sigaction action{};
    action.sa_handler = [](int number) { ++(number == SIGPROF ? profiler_ticks : stray_signals); };
    for (int number = 1; number <= SIGRTMAX; ++number) sigaction(number, &action, nullptr);
    const int free_descriptor = dup(0);
    close(free_descriptor);
    int failures = 0;
    spin(1us);
    for (const auto end = Clock::now() + 1s; Clock::now() < end;) {
        decode(700us);
        // Neither is ever restarted after a handler.
        const timespec moment{.tv_nsec = 200'000};
        const sigset_t none{};
        failures += nanosleep(&moment, nullptr) != 0 || ppoll(nullptr, 0, &moment, &none) != 0 ? 1 : 0;
        const int descriptor = dup(0);
        failures += descriptor != free_descriptor ? 1 : 0;
        close(descriptor);
    }
    // This is what glibc keeps the sampler's signal for.
    failures += seteuid(geteuid()) != 0 ? 1 : 0;
    const itimerval often{{0, 4000}, {0, 4000}};
    setitimer(ITIMER_PROF, &often, nullptr);
    for (const auto end = Clock::now() + 20s; profiler_ticks < 20 && Clock::now() < end;) decode(1ms);
    std::printf("failures %d strays %d profiled %d\n", failures, stray_signals.load(),
                profiler_ticks >= 20 ? 1 : 0);
    spin(1us);
}

// Each step's copy has its number for a size, and its kernel is still queued as a stretch ends.
void mark_stretches() {
    const auto is_wanted = [](std::size_t step) { return (step >= 10 && step <= 12) || step == 30; };
    for (std::size_t step = 1; step <= 40; ++step) {
        if (is_wanted(step) && !is_wanted(step - 1)) cuProfilerStart(), nvtxRangePushA("wanted");
        nvtxRangePushA("step");
        spin(step == 28 ? 100ms : 1ms);  // So that the one before a stretch runs within it.
        cuMemcpyHtoDAsync(device, pinned, step, nullptr);
        nvtxRangePop();
        if (is_wanted(step) && !is_wanted(step + 1)) nvtxRangePop(), cuProfilerStop();
        if (void* brief = nullptr; step == 20 && cuMemHostAlloc(&brief, size, 0) == CUDA_SUCCESS)
            cuMemFreeHost(brief);
        if (step == 20) std::this_thread::sleep_for(500ms);
    }
}

/// A copy of so many bytes for each line of standard input.
void serve() {
    for (std::size_t bytes = 0; std::cin >> bytes;) {
        cuMemcpyHtoDAsync(device, pinned, bytes, nullptr);
        std::cout << "served " << bytes << '\n' << std::flush;
    }
}

void change_little_of_a_table() {
    for (std::size_t step = 0; step < 5; ++step) {
        pinned[step * 4096] = 1;
        cuMemcpyHtoD(device, pinned, size);  // mostly the same
    }
    for (int step = 2; step < 5; ++step) {
        std::memset(pinned, step, size);
        cuMemcpyHtoD(device, pinned, size);  // all new
    }
}

void map_late() {
    cuMemcpyHtoDAsync(device, pinned, size, nullptr);
    for (int step = 0; step < 50'000; ++step)
        launch("idle", step == 43'210 ? reinterpret_cast<std::uint64_t>(pinned) : device);
}

__attribute__((noinline)) void checked_upload(const void* from, std::size_t bytes) {
    if (cuMemcpyHtoD(device, from, bytes) != CUDA_SUCCESS) std::abort();
}

__attribute__((noinline)) void upload_and_compute(const void* from) {
    cuMemcpyHtoD(device, from, 3);  // in a step
    spin(1us);
    cuCtxSynchronize();
    if (from == nullptr) std::abort();
}

void copy_through_helpers() {
    const std::vector<char> taps(64);
    checked_upload(pinned, 1);       // first caller
    checked_upload(taps.data(), 2);  // second caller
    upload_and_compute(pinned);
    upload_and_compute(taps.data());
    cuCtxSynchronize();
}

void upload_in_a_loop(bool has_second_caller) {
    const std::vector<char> frame(size);
    for (int step = 0; step < 200; ++step) {
        if (step == 199) cuProfilerStart();
        checked_upload(frame.data(), size);
        spin(1us);
    }
    if (has_second_caller) checked_upload(pinned, 1);
    cuCtxSynchronize();
}

}  // namespace

int main(int /*count*/, char** arguments) {
    const std::map<std::string, std::function<void()>> steps{{"order", order_work},
                                                             {"waits", wait_after_each_copy},
                                                             {"rows", allocate_and_copy_rows},
                                                             {"idle", keep_the_gpu_waiting},
                                                             {"wary", look_for_the_sampler},
                                                             {"stretches", mark_stretches},
                                                             {"serve", serve},
                                                             {"table", change_little_of_a_table},
                                                             {"map-late", map_late},
                                                             {"helpers", copy_through_helpers},
                                                             {"one-caller", [] { upload_in_a_loop(false); }},
                                                             {"two-callers", [] { upload_in_a_loop(true); }}};
    cuInit(0);
    cuMemAlloc(&device, size);
    cuMemHostAlloc(reinterpret_cast<void**>(&pinned), size, 0);  // pins
    std::memset(pinned, 0, size);
    steps.at(arguments[1])();
    cuMemFree(device);
    cuMemFreeHost(pinned);
}
