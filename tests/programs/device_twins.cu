// device_twins NAME faulty|fixed: as twins.cu, for the faults in how copies are shaped and ordered, and in
// what kernels and device buffers do round them.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;
constexpr size_t mib = 1 << 20;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;
constexpr int whole_gpu = 2048;

bool fixed;
char* device;
cudaStream_t streams[4];

__device__ void spin(unsigned microseconds) {
    for (const long long end = clock64() + microseconds * 1700LL; clock64() < end;) {
    }
}

__global__ void compute(char* data, unsigned microseconds) {
    spin(microseconds);
    if (blockIdx.x + threadIdx.x == 0) ++data[1];
}

// Each row of the grid reads one word in `stride`.
__global__ void total(const uint4* words, size_t count, size_t stride, unsigned microseconds, char* sum) {
    unsigned own = 0;
    const size_t step = size_t{gridDim.x} * blockDim.x * stride;
    for (size_t at = (blockIdx.x * blockDim.x + threadIdx.x) * stride; at < count; at += step) {
        const uint4 word = words[at];
        own += word.x + word.y + word.z + word.w;
    }
    spin(microseconds);
    if (own == 12345) ++*sum;
}

void think(int microseconds) {
    for (const auto end = Clock::now() + std::chrono::microseconds(microseconds); Clock::now() < end;) {
    }
}

char* pin(size_t bytes, unsigned flags = cudaHostAllocDefault) {
    char* host;
    cudaHostAlloc(&host, bytes, flags);
    return host;
}

void scramble(char* host, size_t bytes, uint64_t seed) {
    for (auto* word = reinterpret_cast<uint64_t*>(host); bytes >= 8; bytes -= 8)
        *word++ = seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
}

void mostly_unchanged() {
    char* table = pin(32 * mib);
    scramble(table, 32 * mib, 1);
    for (size_t round = 0; round < 200; ++round) {
        const size_t at = fixed && round > 0 ? round * 8192 : 0;
        const size_t bytes = fixed && round > 0 ? 256 : 32 * mib;
        scramble(table + round * 8192, 256, round);
        cudaMemcpyAsync(device + at, table + at, bytes, up, streams[0]);  // GUILTY mostly-unchanged
        compute<<<1, 1, 0, streams[0]>>>(device + 40 * mib, 500);
        cudaStreamSynchronize(streams[0]);
    }
}

void clean_half_changes() {
    char* table = pin(16 * mib);
    for (int round = 0; round < 30; ++round) {
        scramble(table, 8 * mib, round);
        cudaMemcpy(device, table, 16 * mib, up);
        compute<<<1, 1>>>(device, 2);
    }
}

// The first 8 bytes of each record of 32.
void narrow_rows() {
    char* records = pin(32 * mib);
    for (int round = 0; round < 40; ++round) {
        compute<<<1, 1>>>(device, 2);
        if (fixed) cudaMemcpy(records, device, 32 * mib, down);
        if (!fixed) cudaMemcpy2D(records, 32, device, 32, 8, mib, down);  // GUILTY narrow-rows
    }
}

void clean_wide_rows() {
    char* image = pin(32 * mib);
    for (int round = 0; round < 40; ++round) {
        cudaMemcpy2D(device, 8192, image, 8192, 6000, 4096, up);
        compute<<<1, 1>>>(device, 2);
    }
}

void clean_rows_end_to_end() {
    char* image = pin(32 * mib);
    for (int round = 0; round < 40; ++round) {
        cudaMemcpy2D(device, 1024, image, 1024, 1024, 32768, up);
        compute<<<1, 1>>>(device, 2);
    }
}

constexpr size_t weights = 64 * mib;

const uint4* words_of(const char* bytes) {
    return reinterpret_cast<const uint4*>(bytes);
}

void mapped_reread() {
    char* host = pin(weights, fixed ? cudaHostAllocDefault : cudaHostAllocMapped);
    const uint4* words = words_of(fixed ? device : host);
    for (int round = 0; round < 60; ++round) {
        host[0] = char(round);
        if (fixed) cudaMemcpy(device, host, weights, up);
        total<<<dim3(whole_gpu, 6), 256>>>(words, weights / 16, 1, 0, device);  // GUILTY mapped-reread
        cudaDeviceSynchronize();
        think(3000);
    }
}

void mapped_reread_by_launches() {
    char* host = pin(weights);
    const uint4* words = words_of(fixed ? device : host);
    if (fixed) cudaMemcpy(device, host, weights, up);
    for (int round = 0; round < 500; ++round)
        total<<<whole_gpu, 256>>>(words, weights / 16, 1, 0, device);  // GUILTY mapped-reread
}

void read_new_data(size_t stride, unsigned microseconds, int rounds) {
    char* host = pin(weights, cudaHostAllocMapped);
    for (int round = 0; round < rounds; ++round) {
        host[0] = char(round);
        total<<<512, 256>>>(words_of(host), weights / 16, stride, microseconds, device);
        cudaDeviceSynchronize();
    }
}

void clean_mapped_read_once() {
    read_new_data(1, 0, 400);
}

void clean_mapped_long_kernel() {
    read_new_data(1, 9000, 70);
}

void clean_mapped_lookups() {
    char* host = pin(weights, cudaHostAllocMapped);
    for (int round = 0; round < 60; ++round)
        total<<<1, 256>>>(words_of(host), weights / 16, 16384, 8000, device);
}

void take_turns(int blocks, bool uses_own_streams) {
    char* host = pin(4 * 32768);
    for (int round = 0; round < 30; ++round) {
        for (int turn = 0; turn < 4; ++turn) {
            const size_t at = turn * 32768;
            const auto stream = uses_own_streams ? streams[turn] : nullptr;
            cudaMemcpyAsync(device + at, host + at, 32768, up, stream);  // GUILTY default-stream-barrier
            compute<<<blocks, 256, 0, streams[turn]>>>(device + at, 1500);
        }
    }
}

void default_stream_barrier() {
    take_turns(16, fixed);
}

void default_stream_barrier_blocking() {
    char* host = pin(8 * 32768);
    for (int job = 0; job < 120; ++job) {
        const size_t at = job % 4 * 65536;
        const auto stream = streams[job % 4];
        if (fixed) cudaMemcpyAsync(device + at, host + at, 32768, up, stream);
        if (!fixed) cudaMemcpy(device + at, host + at, 32768, up);  // GUILTY default-stream-barrier
        compute<<<8, 128, 0, stream>>>(device + at, 1000);
        if (fixed) cudaMemcpyAsync(host + at + 32768, device + at, 32768, down, stream);
        if (!fixed) cudaMemcpy(host + at + 32768, device + at, 32768, down);  // GUILTY default-stream-barrier
    }
}

void clean_kernels_fill_the_gpu() {
    take_turns(whole_gpu, false);
}

void clean_non_blocking_streams() {
    for (auto& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    take_turns(16, false);
}

void clean_fork_and_join() {
    char* host = pin(65536);
    for (int round = 0; round < 40; ++round) {
        cudaMemcpy(device, host, 32768, up);
        for (int turn = 0; turn < 4; ++turn) compute<<<16, 256, 0, streams[turn]>>>(device + turn, 3000);
        cudaMemcpy(host + 32768, device, 32768, down);
    }
}

void clean_stages_feed_each_other() {
    char* host = pin(32768);
    for (int stage = 0; stage < 40; ++stage) {
        cudaMemcpy(device, host, 32768, up);
        compute<<<16, 256, 0, streams[stage % 2]>>>(device, 3000);
        cudaMemcpy(host, device, 32768, down);
        ++host[7];
    }
}

void device_alloc_churn() {
    char* host = pin(8 * mib);
    char* frame = nullptr;
    char* result = nullptr;
    for (int round = 0; round < 200; ++round) {
        if (!fixed || round == 0) cudaMalloc(&frame, 4 * mib);  // GUILTY device-alloc-churn
        if (!fixed || round == 0) cudaMalloc(&result, 4 * mib);
        cudaMemcpy(frame, host, 4 * mib, up);
        compute<<<1, 1>>>(result, 1);
        cudaMemcpy(host + 4 * mib, result, 4 * mib, down);
        if (!fixed) cudaFree(frame);
        if (!fixed) cudaFree(result);
    }
}

void clean_pooled_buffers() {
    char* host = pin(4 * mib);
    for (int round = 0; round < 200; ++round) {
        char* frame;
        cudaMallocAsync(&frame, 4 * mib, streams[0]);
        cudaMemcpyAsync(frame, host, 4 * mib, up, streams[0]);
        compute<<<1, 1, 0, streams[0]>>>(frame, 1);
        cudaFreeAsync(frame, streams[0]);
    }
}

void clean_scratch_buffers() {
    for (int round = 0; round < 100; ++round) {
        char* scratch;
        cudaMalloc(&scratch, 4 * mib);
        compute<<<1, 1>>>(scratch, 1);
        cudaFree(scratch);
    }
}

void write_combined_read() {
    char* host = pin(2 * mib, fixed ? cudaHostAllocDefault : cudaHostAllocWriteCombined);
    for (int round = 0; round < 5; ++round) {
        compute<<<1, 1>>>(device, 1);
        cudaMemcpy(host, device, 2 * mib, down);  // GUILTY write-combined-read
        if (std::accumulate(host, host + 2 * mib, 0) == 12345) std::puts("");
    }
}

void clean_write_combined_source() {
    char* host = pin(2 * mib, cudaHostAllocWriteCombined);
    for (int round = 0; round < 5; ++round) {
        scramble(host, 2 * mib, round);
        cudaMemcpy(device, host, 2 * mib, up);
    }
}

void clean_write_combined_relay() {
    char* host = pin(16 * mib, cudaHostAllocWriteCombined);
    for (int round = 0; round < 20; ++round) {
        cudaMemcpy(host, device, 16 * mib, down);
        cudaMemcpy(device + 16 * mib, host, 16 * mib, up);
    }
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> twins{
        {"mostly-unchanged", mostly_unchanged},
        {"clean-half-changes", clean_half_changes},
        {"narrow-rows", narrow_rows},
        {"clean-wide-rows", clean_wide_rows},
        {"clean-rows-end-to-end", clean_rows_end_to_end},
        {"mapped-reread", mapped_reread},
        {"mapped-reread-by-launches", mapped_reread_by_launches},
        {"clean-mapped-read-once", clean_mapped_read_once},
        {"clean-mapped-long-kernel", clean_mapped_long_kernel},
        {"clean-mapped-lookups", clean_mapped_lookups},
        {"default-stream-barrier", default_stream_barrier},
        {"default-stream-barrier-blocking", default_stream_barrier_blocking},
        {"clean-kernels-fill-the-gpu", clean_kernels_fill_the_gpu},
        {"clean-non-blocking-streams", clean_non_blocking_streams},
        {"clean-fork-and-join", clean_fork_and_join},
        {"clean-stages-feed-each-other", clean_stages_feed_each_other},
        {"device-alloc-churn", device_alloc_churn},
        {"clean-pooled-buffers", clean_pooled_buffers},
        {"clean-scratch-buffers", clean_scratch_buffers},
        {"write-combined-read", write_combined_read},
        {"clean-write-combined-source", clean_write_combined_source},
        {"clean-write-combined-relay", clean_write_combined_relay}};
    if (count != 3 || twins.count(arguments[1]) == 0) return 2;
    fixed = std::strcmp(arguments[2], "fixed") == 0;
    cudaMalloc(&device, 64 * mib);
    for (auto& stream : streams) cudaStreamCreate(&stream);
    compute<<<1, 1>>>(device, 1);
    total<<<1, 1>>>(words_of(device), 1, 1, 0, device);
    cudaDeviceSynchronize();

    const auto start = Clock::now();
    twins.at(arguments[1])();
    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("RESULT %.0f 0\n", std::chrono::duration<double, std::nano>(Clock::now() - start).count());
    return status == cudaSuccess ? 0 : 1;
}
