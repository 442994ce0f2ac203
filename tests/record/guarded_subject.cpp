// guarded_subject STEP...: downloads on the fake driver, and what a program may do round them. It exits with
// 1 if it gets wrong data. A mark in a comment names a line that the tests look for.
#include <cuda.h>
#include <cudaProfiler.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

// The fake has only the first version.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);  // NOLINT(*-naming)

namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t size = 4U << 20U;
constexpr char sent = 7;

CUdeviceptr device = 0;
char* pinned = nullptr;
CUstream one = nullptr;
CUstream other = nullptr;
CUstream apart = nullptr;
CUevent event = nullptr;

void require(bool condition) {
    if (!condition) std::exit(1);
}

void work(CUstream stream) {
    CUfunction kernel = nullptr;
    cuModuleGetFunction(&kernel, nullptr, "spin");
    std::uint64_t nanoseconds = 2'000'000;
    void* argument = &nanoseconds;
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr);
}

void download(CUstream stream = one, char* to = pinned, std::size_t bytes = 4 * page) {
    work(stream);
    cuMemcpyDtoHAsync(to, device, bytes, stream);  // downloads
}

char peek(const volatile char* place) {
    return *place;  // reads
}

void poke(volatile char* place) {
    *place = 1;  // writes
}

void read_after(CUstream stream, const std::function<void()>& wait) {
    std::memset(pinned, 0, page);
    download(stream);
    wait();
    require(peek(pinned) == sent);
}

void use_covering_waits() {
    char plain = 0;
    read_after(one, [] { cuStreamSynchronize(one); });
    read_after(apart, [] { cuCtxSynchronize(); });
    read_after(one, [] { cuStreamSynchronize(nullptr); });
    read_after(one, [] {
        while (cuStreamQuery(one) != CUDA_SUCCESS) std::this_thread::yield();
    });
    read_after(one, [] {
        cuEventRecord(event, one);
        while (cuEventQuery(event) != CUDA_SUCCESS) std::this_thread::yield();
    });
    read_after(one, [] {
        cuEventRecord(event, one);
        std::thread([] { cuEventSynchronize(event); }).join();
    });
    read_after(one, [] {
        cuEventRecord(event, one);
        cuStreamWaitEvent(apart, event, 0);
        cuStreamSynchronize(apart);
    });
    read_after(one, [] {
        cuEventRecord(event, one);
        for (float time = 0; cuEventElapsedTime(&time, event, event) != CUDA_SUCCESS;)
            std::this_thread::yield();
    });
    read_after(one, [] {
        work(nullptr);
        work(other);
        cuStreamSynchronize(other);
    });
    read_after(one, [&] { cuMemcpyHtoD(device + size - 1, &sent, 1); });
    read_after(apart, [&] { cuMemcpyDtoHAsync(&plain, device, 1, apart); });
    read_after(one, [] {
        CUdeviceptr spare = 0;
        cuMemAlloc(&spare, 1);
        cuMemFree(spare);
    });
}

void read_in_a_callback() {
    download();
    cuLaunchHostFunc(
        one, [](void* /*unused*/) { std::thread([] { require(peek(pinned) == sent); }).join(); }, nullptr);
    cuStreamSynchronize(one);
}

/// Five reads, each after a wait for something else.
void use_other_waits() {
    const auto read_despite = [](CUstream stream, const std::function<void()>& wait) {
        download(stream);
        wait();
        peek(pinned);
        cuCtxSynchronize();
    };
    read_despite(one, [] {
        work(other);
        cuStreamSynchronize(other);
    });
    read_despite(apart, [] { cuMemcpyHtoD(device + size - 1, &sent, 1); });
    cuEventRecord(event, one);
    read_despite(one, [] { cuEventSynchronize(event); });
    read_despite(one, [] {
        cuEventRecord(event, one);
        cuEventRecord(event, apart);
        cuEventSynchronize(event);
    });
    read_despite(one, [] {
        cuEventRecord(event, one);
        cuStreamWaitEvent(apart, event, 0);
    });
}

void use_neighbours() {
    download(one, pinned + 100, 8);
    poke(pinned + 108);
    require(peek(pinned + 108) == 1);
    peek(pinned + 99);
}

void use_neighbours_on_many_threads() {
    std::atomic<bool> goes_on = true;
    std::vector<std::jthread> readers(3);
    for (std::size_t reader = 0; reader < readers.size(); ++reader) {
        readers[reader] = std::jthread([&, reader] {
            sigset_t all;
            sigfillset(&all);
            pthread_sigmask(SIG_BLOCK, &all, nullptr);
            while (goes_on) peek(pinned + reader);
        });
    }
    for (int round = 0; round < 40; ++round) {
        download(one, pinned + 100, 2 * page);
        cuStreamSynchronize(one);
        require(peek(pinned + 100) == sent);
    }
    goes_on = false;
}

void pass_to_the_kernel(const char* from) {
    FILE* file = std::tmpfile();
    require(write(fileno(file), from, 8) == 8);  // hands over
    require(pread(fileno(file), pinned + 200, 8, 0) == 8);
    std::fclose(file);
}

void download_into_the_heap() {
    std::vector<char> heap(5 * page);
    char* inside = heap.data() + page - std::bit_cast<std::uintptr_t>(heap.data()) % page + 8;
    cuMemHostRegister(inside, 3 * page, 0);
    download(one, inside, 3 * page);
    peek(inside - 1);
    peek(inside + page);
    cuCtxSynchronize();
    cuMemHostUnregister(inside);
}

/// Bytes 0 to 9 of every hundred.
void download_rows() {
    const CUDA_MEMCPY2D box{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                            .srcDevice = device,
                            .srcPitch = 10,
                            .dstMemoryType = CU_MEMORYTYPE_HOST,
                            .dstHost = pinned,
                            .dstPitch = 100,
                            .WidthInBytes = 10,
                            .Height = 100};
    cuMemcpy2DAsync(&box, one);
    peek(pinned + 110);
    peek(pinned + 5099);
}

/// The first is read by the step "read", and the last here.
void download_too_many() {
    constexpr std::size_t count = 1100;
    for (std::size_t at = 0; at < count; ++at) cuMemcpyDtoHAsync(pinned + at * 2048, device, 2048, one);
    peek(pinned + count * 2048 - 1);
}

void release_before_the_wait() {
    void* memory = mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cuMemHostRegister(memory, page, 0);
    cuMemcpyDtoHAsync(memory, device, page, one);
    cuMemHostUnregister(memory);
    poke(static_cast<char*>(memory));
}

void read_in_a_child() {
    const pid_t child = fork();
    if (child == 0) _exit(peek(pinned) * 0);
    int status = -1;
    waitpid(child, &status, 0);
    require(status == 0);
}

char* own_page() {
    static void* memory = mmap(nullptr, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return static_cast<char*>(memory);
}

struct sigaction earlier_action;

/// It opens a page of its own, as a garbage collector does, and passes other faults on.
void on_fault(int number, siginfo_t* info, void* /*context*/) {
    const bool is_own = info->si_addr == own_page();
    std::puts(is_own ? "own fault" : "other fault");
    std::fflush(stdout);
    is_own ? mprotect(own_page(), page, PROT_READ) : sigaction(number, &earlier_action, nullptr);
}

void install_handler() {
    own_page();
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_action);
}

void start_cuda() {
    cuInit(0);
    cuMemAlloc(&device, size);
    std::memset(std::bit_cast<void*>(device), sent, size);
    cuMemHostAlloc(reinterpret_cast<void**>(&pinned), size, 0);
    cuStreamCreate(&one, CU_STREAM_DEFAULT);
    cuStreamCreate(&other, CU_STREAM_DEFAULT);
    cuStreamCreate(&apart, CU_STREAM_NON_BLOCKING);
    cuEventCreate(&event, 0);
}

}  // namespace

int main(int count, char** arguments) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    const std::map<std::string, std::function<void()>> steps{
        {"start", start_cuda},
        {"download", [] { download(); }},
        {"download-all", [] { download(one, pinned, size); }},
        {"upload-all", [] { cuMemcpyHtoDAsync(device, pinned, size, one); }},
        {"upload-some", [] { cuMemcpyHtoDAsync(device, pinned, 64, one); }},
        {"read", [] { peek(pinned + 100); }},
        {"read-on-a-thread", [] { std::thread([] { peek(pinned + 100); }).join(); }},
        {"write", [] { poke(pinned + 100); }},
        {"wait", [] { cuCtxSynchronize(); }},
        {"check", [] { require(peek(pinned + 101) == sent); }},
        {"covering-waits", use_covering_waits},
        {"other-waits", use_other_waits},
        {"callback", read_in_a_callback},
        {"neighbours", use_neighbours},
        {"busy-neighbour",
         [] {
             for (int again = 0; again < 5000; ++again) peek(pinned);
         }},
        {"many-threads", use_neighbours_on_many_threads},
        {"neighbour-to-kernel", [] { pass_to_the_kernel(pinned); }},
        {"target-to-kernel", [] { pass_to_the_kernel(pinned + 100); }},
        {"heap", download_into_the_heap},
        {"rows", download_rows},
        {"too-many", download_too_many},
        {"release", release_before_the_wait},
        {"fork", read_in_a_child},
        {"handler", install_handler},
        {"own-fault", [] { peek(own_page()); }},
        {"close-pinned", [] { mprotect(pinned, page, PROT_NONE); }},
        {"raise-segv", [] { raise(SIGSEGV); }},
        {"raise-trap", [] { raise(SIGTRAP); }},
        {"profiler-start", [] { cuProfilerStart(); }},
        {"profiler-stop", [] { cuProfilerStop(); }}};
    for (int at = 1; at < count; ++at) steps.at(arguments[at])();
    cuCtxSynchronize();
}
