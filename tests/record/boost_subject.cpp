// boost_subject STEP...: large copies on the fake driver. It exits with 1 if one goes wrong.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <list>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "tests/fake/rare_calls.hpp"
#include "tests/fake/streams.hpp"

namespace {

constexpr std::size_t large = (std::size_t{5} << 20U) + 13;
using Array = std::vector<char>;
using Upload = CUresult(CUdeviceptr, const void*, std::size_t);

void require(bool is_right, const char* what) {
    if (is_right) return;
    std::cerr << "wrong: " << what << '\n';
    std::_Exit(1);
}

/// The fake's device memory is the heap.
struct OnDevice {
    explicit OnDevice(std::size_t size = large) { cuMemAlloc(&address, size); }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice() { cuMemFree(address); }

    [[nodiscard]] char* data() const { return std::bit_cast<char*>(address); }
    CUdeviceptr address = 0;
};

Array patterned(std::size_t size = large) {
    Array array(size);
    for (std::size_t at = 0; at < size; at += 61) array[at] = static_cast<char>(at / 61 % 251 + 1);
    return array;
}

void upload_with(Upload* upload, std::size_t size = large) {
    const Array host = patterned(size);
    const OnDevice device(size);
    require(upload(device.address, host.data(), size) == CUDA_SUCCESS, "an upload's result");  // upload
    require(std::equal(host.begin(), host.end(), device.data()), "an upload's bytes");
}

void upload() {
    upload_with(cuMemcpyHtoD);
}

/// Leaves no core idle for the rest of the run.
void crowd() {
    static std::list<std::jthread> spinners;
    while (spinners.size() < std::thread::hardware_concurrency()) {
        spinners.emplace_back([](const std::stop_token& stop) {
            while (!stop.stop_requested()) std::this_thread::yield();
        });
    }
}

void* from_driver(const char* name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

/// As the runtime does: it asks cuGetProcAddress for itself first.
Upload* as_the_runtime(int version, cuuint64_t flags) {
    auto* get = std::bit_cast<decltype(&cuGetProcAddress)>(from_driver("cuGetProcAddress_v2"));
    void* found = nullptr;
    get("cuGetProcAddress", &found, version, 0, nullptr);
    std::bit_cast<decltype(get)>(found)("cuMemcpyHtoD", &found, version, flags, nullptr);
    return std::bit_cast<Upload*>(found);
}

void odd_round_trips(unsigned seed) {
    std::mt19937 random(seed);
    const Array pattern = patterned(2 * large);
    const OnDevice device(2 * large);
    CUstream stream = nullptr;
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    for (int round = 0; round < 5; ++round) {
        const std::size_t size = large / 2 + random() % large;
        const char* source = pattern.data() + random() % 100;
        const CUdeviceptr place = device.address + random() % 100;
        Array back(size + 2, 'x');
        cuMemcpyAsync(place, std::bit_cast<CUdeviceptr>(source), size, stream);
        cuMemcpyDtoHAsync(back.data() + 1, place, size, stream);
        require(std::equal(source, source + size, back.begin() + 1), "a round trip's bytes");
        require(back.front() == 'x' && back.back() == 'x', "the bytes beside a target");
    }
    cuStreamDestroy(stream);
}

void threads() {
    std::array<std::jthread, 3> all;
    for (unsigned seed = 0; seed < all.size(); ++seed) all.at(seed) = std::jthread(odd_round_trips, seed);
}

/// Earlier work of the stream writes the source.
void behind_work(CUstream stream, Upload* upload) {
    Array host(large);
    const OnDevice device;
    fake::enqueue(stream, 30'000'000, [&](fake::Times /*times*/) { std::ranges::fill(host, 7); });
    upload(device.address, host.data(), large);
    require(device.data()[0] == 7 && device.data()[large - 1] == 7, "the order in a stream");
}

void awkward() {
    Array host = patterned(large + 1);
    const OnDevice device;
    require(cuMemcpyHtoD(device.address, host.data(), large + 1) == CUDA_ERROR_INVALID_VALUE, "an overrun");
    CUstream stream = nullptr;
    cuStreamCreate(&stream, 0);
    fake::begin_capture(stream);
    cuMemcpyHtoDAsync(device.address, host.data(), large, stream);
    cuStreamDestroy(stream);
    for (const std::size_t registered : {std::size_t{0}, large / 2, large - 4096}) {
        cuMemHostRegister(&host[registered], 4096, 0);
        cuMemcpyHtoD(device.address, host.data(), large);
        cuMemHostUnregister(&host[registered]);
    }
    cuMemcpyHtoDAsync(device.address, host.data(), std::size_t{2} << 20U, nullptr);
}

void pinned() {
    Array host(large);
    cuMemHostRegister(host.data(), large, 0);
    cuMemcpyHtoD(OnDevice().address, host.data(), large);
    cuMemHostUnregister(host.data());
}

void forks() {
    if (fork() == 0) {
        upload();
        std::_Exit(0);
    }
    int status = 1;
    require(wait(&status) > 0 && status == 0, "a child");
}

void exit_from_a_thread() {
    std::thread([] { std::exit(7); }).detach();
    static const Array& host = *new Array(large);
    static const OnDevice& device = *new OnDevice;
    while (true) cuMemcpyHtoD(device.address, host.data(), large);
}

/// Prints the state of each helper, once they have had time to fall asleep.
void show_helpers() {
    std::string states = "R";
    for (int look = 0; look < 500 && states.find('R') != std::string::npos; ++look) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        states.clear();
        for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
            std::array<std::string, 3> fields;
            std::ifstream(task.path() / "stat") >> fields[0] >> fields[1] >> fields[2];
            if (fields[1] == "(pinscope-copy)") states += fields[2];
        }
    }
    std::cout << "helpers [" << states << "]\n";
}

}  // namespace

int main(int count, char** words) {
    const std::map<std::string_view, std::function<void()>> steps{
        {"upload", upload},
        {"dlsym", [] { upload_with(std::bit_cast<Upload*>(from_driver("cuMemcpyHtoD_v2"))); }},
        {"runtime", [] { upload_with(as_the_runtime(12'000, 0)); }},
        {"unknown-version",
         [] {
             require(as_the_runtime(99'000, 0)(0, nullptr, large) == CUDA_ERROR_UNKNOWN, "a later version");
         }},
        {"next",
         [] {
             // The first after the program is the preloaded library; after that library it would be the
             // driver.
             require(dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"), "RTLD_NEXT");
         }},
        {"round-trips", [] { odd_round_trips(1); }},
        {"threads", threads},
        {"order", [] { behind_work(nullptr, cuMemcpyHtoD); }},
        {"per-thread",
         [] {
             Upload* upload = as_the_runtime(12'000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
             behind_work(CU_STREAM_PER_THREAD, upload);
             behind_work(CU_STREAM_LEGACY, upload);
         }},
        {"awkward", awkward},
        {"pinned", pinned},
        {"crowd", crowd},
        {"huge", [] { upload_with(cuMemcpyHtoD, 7 * large); }},
        {"reset", fake::renew_context},
        {"fork", forks},
        {"exit", exit_from_a_thread},
        {"helpers", show_helpers}};
    cuInit(0);
    for (int word = 1; word < count; ++word) steps.at(words[word])();
}
