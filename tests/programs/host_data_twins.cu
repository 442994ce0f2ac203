// host_data_twins NAME faulty|fixed: faults in what the CPU does with the data that it copies, each beside
// its fix. "GUILTY id" marks the lines that the finding must name. The names that start with "clean" have no
// fault, and every program that has none checks the data that it got.
#include <cuda_runtime.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t mib = 1 << 20;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;
constexpr int words = 1 << 16;
constexpr size_t message = words * sizeof(int);

bool fixed;
int wrong;
int* device;
cudaStream_t first, second, apart;

__global__ void produce(int* data, int value, unsigned microseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < microseconds * 1000ULL);
    for (int at = threadIdx.x; at < words; at += blockDim.x) data[at] = value;
}

__global__ void raise_flag(volatile int* flag, int value) {
    *flag = value;
    __threadfence_system();
}

template <class Value>
__global__ void brighten(const Value* pixels, float scale, float* result, size_t count) {
    const size_t at = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (at < count) result[at] = pixels[at] * scale + 0.5F;
}

template <class Value>
Value* pin(size_t count) {
    Value* host;
    cudaMallocHost(&host, count * sizeof(Value));
    std::memset(host, 0, count * sizeof(Value));
    return host;
}

/// The download of a new value, behind a slow kernel.
int fetch(int* host, size_t bytes, cudaStream_t stream) {
    static int value = 0;
    produce<<<1, 256, 0, stream>>>(device, ++value, 5000);
    cudaMemcpyAsync(host, device, bytes, down, stream);  // GUILTY early-read
    return value;
}

void check(const volatile int* host, int value) {
    wrong += *host != value;  // GUILTY early-read
}

void early_read() {
    int* host = pin<int>(words);
    for (int round = 0; round < 8; ++round) {
        const int value = fetch(host, message, first);
        if (fixed) cudaStreamSynchronize(first);
        check(host + words / 2, value);
        cudaDeviceSynchronize();
    }
    cudaFreeHost(host);
}

void early_read_after_another_stream() {
    int* host = pin<int>(words);
    const int value = fetch(host, message, first);
    raise_flag<<<1, 1, 0, second>>>(device + words, 1);
    cudaStreamSynchronize(fixed ? first : second);
    check(host, value);
    cudaFreeHost(host);
}

void early_read_beside_a_neighbour() {
    int* host = pin<int>(4);
    const int earlier = fetch(host, sizeof(int), first);
    cudaStreamSynchronize(first);
    const int value = fetch(host + 1, sizeof(int), first);
    if (*static_cast<volatile int*>(host) != earlier) std::abort();
    if (fixed) cudaStreamSynchronize(first);
    check(host + 1, value);
    cudaFreeHost(host);
}

void early_read_of_registered_memory() {
    std::vector<int> host(words);
    cudaHostRegister(host.data(), message, cudaHostRegisterDefault);
    const int value = fetch(host.data(), message, first);
    if (fixed) cudaStreamSynchronize(first);
    std::thread([&] { check(&host[words / 2], value); }).join();
    cudaHostUnregister(host.data());
}

void clean_covering_waits() {
    int* host = pin<int>(words);
    int* flag = pin<int>(1);
    int plain = 0;
    cudaEvent_t event;
    cudaEventCreate(&event);
    const auto after = [&](cudaStream_t stream, const std::function<void()>& wait) {
        const int value = fetch(host, message, stream);
        wait();
        check(host + words - 1, value);
    };
    after(first, [] { cudaDeviceSynchronize(); });
    after(first, [] { cudaStreamSynchronize(nullptr); });
    after(cudaStreamPerThread, [] { cudaStreamSynchronize(cudaStreamPerThread); });
    after(first, [] {
        while (cudaStreamQuery(first) != cudaSuccess) std::this_thread::yield();
    });
    after(first, [&] {
        cudaEventRecord(event, first);
        while (cudaEventQuery(event) != cudaSuccess) std::this_thread::yield();
    });
    after(first, [&] {
        cudaEventRecord(event, first);
        std::thread([&] { cudaEventSynchronize(event); }).join();
    });
    after(first, [&] {
        cudaEventRecord(event, first);
        cudaStreamWaitEvent(apart, event);
        cudaStreamSynchronize(apart);
    });
    after(first, [&] { cudaMemcpy(&plain, device, sizeof plain, down); });
    after(first, [&] { cudaMemcpy(flag, device, sizeof plain, cudaMemcpyDefault); });
    after(apart, [&] { cudaMemcpyAsync(&plain, device, sizeof plain, down, apart); });
    after(nullptr, [] {
        cudaMemsetAsync(device + words, 0, 4, second);
        cudaStreamSynchronize(second);
    });
    after(first, [&] {
        std::atomic<bool> is_over = false;
        cudaLaunchHostFunc(first, [](void* it) { *static_cast<std::atomic<bool>*>(it) = true; }, &is_over);
        while (!is_over) std::this_thread::yield();
    });
    after(first, [&] {
        raise_flag<<<1, 1, 0, first>>>(flag, -1);
        while (*static_cast<volatile int*>(flag) != -1) std::this_thread::yield();
    });
    cudaFreeHost(flag);
    cudaFreeHost(host);
}

/// Two slots that share a page. One is read, sent back up and written to a file while the other fills.
void clean_neighbours() {
    constexpr int slot = 1500;
    int* host = pin<int>(2 * slot);
    FILE* file = std::tmpfile();
    int value = fetch(host, slot * sizeof(int), first);
    for (int round = 0; round < 6; ++round) {
        cudaStreamSynchronize(first);
        int* full = host + round % 2 * slot;
        const int next = fetch(host + (round + 1) % 2 * slot, slot * sizeof(int), first);
        for (int at = 0; at < slot; ++at) check(full + at, value);
        wrong += write(fileno(file), full, slot * sizeof(int)) != slot * sizeof(int);
        cudaMemcpyAsync(device + words, full + slot / 2, 3000, up, first);
        value = next;
    }
    cudaStreamSynchronize(first);
    std::fclose(file);
    cudaFreeHost(host);
}

constexpr size_t pixels = 4 * mib;
constexpr int frames = 60;
/// Odd, so that no two frames have the same data in the same place.
constexpr size_t frame_shift = 4099;

template <class Value>
void show(const Value* frame, float scale) {
    cudaMemcpy(device, frame, pixels * sizeof(Value), up);  // GUILTY widened-upload
    brighten<<<pixels / 256, 256>>>(reinterpret_cast<Value*>(device), scale,
                                    reinterpret_cast<float*>(device) + 2 * pixels, pixels);
}

template <class Value>
Value* make_clip(const std::function<Value(size_t)>& value_at) {
    Value* clip = pin<Value>(pixels + frames * frame_shift);
    for (size_t at = 0; at < pixels + frames * frame_shift; ++at) clip[at] = value_at(at);
    return clip;
}

template <class Value>
void play(const std::function<Value(size_t)>& value_at, float scale = 1) {
    Value* clip = make_clip(value_at);
    for (int frame = 0; frame < frames; ++frame) show(clip + frame * frame_shift, scale);
    cudaFreeHost(clip);
}

std::minstd_rand noise;

uint8_t any_byte(size_t /*place*/) {
    return static_cast<uint8_t>(noise() >> 8);
}

float any_float(size_t /*place*/) {
    return std::normal_distribution<float>()(noise);
}

void widened_upload() {
    if (fixed) return play<uint8_t>(any_byte, 1 / 255.0F);
    play<float>([](size_t at) { return any_byte(at) / 255.0F; });
}

void widened_doubles() {
    fixed ? play<float>(any_float) : play<double>(any_float);
}

void clean_patterns() {
    play<float>([](size_t at) { return static_cast<float>(at * 37 % 251); });
    play<double>([](size_t at) { return static_cast<double>(at); });
}

void clean_sparse_values() {
    play<float>([](size_t at) { return noise() % 16 == 0 ? any_byte(at) : 0.0F; });
}

void clean_indices() {
    play<int64_t>(any_byte);
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> twins{
        {"early-read", early_read},
        {"early-read-after-another-stream", early_read_after_another_stream},
        {"early-read-beside-a-neighbour", early_read_beside_a_neighbour},
        {"early-read-of-registered-memory", early_read_of_registered_memory},
        {"clean-covering-waits", clean_covering_waits},
        {"clean-neighbours", clean_neighbours},
        {"widened-upload", widened_upload},
        {"widened-doubles", widened_doubles},
        {"clean-patterns", clean_patterns},
        {"clean-sparse-values", clean_sparse_values},
        {"clean-indices", clean_indices}};
    if (count != 3 || twins.count(arguments[1]) == 0) return 2;
    fixed = std::strcmp(arguments[2], "fixed") == 0;
    cudaMalloc(&device, 64 * mib);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    // Loading a kernel at its first launch may wait for the GPU.
    produce<<<1, 256>>>(device, 0, 1);
    raise_flag<<<1, 1>>>(device, 0);
    cudaDeviceSynchronize();

    twins.at(arguments[1])();
    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("%d wrong values\n", wrong);
    return status == cudaSuccess && (wrong == 0 || !fixed) ? 0 : 1;
}
