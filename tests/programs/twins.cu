// twins NAME faulty|fixed: each fault beside its fix, which is also its clean look-alike. Prints the
// nanoseconds taken. "GUILTY id" marks the line that the finding must name. The names that start with "clean"
// have no fault.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
constexpr size_t mib = 1 << 20;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

bool fixed;
char* device;
cudaStream_t streams[2];
std::vector<char> plain;

__global__ void compute(char* data, unsigned microseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < microseconds * 1000ULL);
    ++data[1];
}

void think(int microseconds) {
    for (const auto end = Clock::now() + std::chrono::microseconds(microseconds); Clock::now() < end;) {
    }
}

char* pin(size_t bytes) {
    char* host;
    cudaMallocHost(&host, bytes);
    return host;
}

void pageable_transfer() {
    char* host = fixed ? pin(32 * mib) : plain.data();
    for (int round = 0; round < 80; ++round) {
        host[0] = char(round);
        cudaMemcpy(device, host, 32 * mib, up);  // GUILTY pageable-transfer
        compute<<<1, 1>>>(device, 5);
    }
    if (fixed) cudaFreeHost(host);
}

void async_but_pageable() {
    char* host = fixed ? pin(8 * mib) : plain.data();
    for (int round = 0; round < 150; ++round) {
        host[0] = char(round);
        cudaMemcpyAsync(device, host, 8 * mib, up, streams[0]);  // GUILTY async-but-pageable
        compute<<<1, 1, 0, streams[0]>>>(device, 2);
        think(1000);
        cudaStreamSynchronize(streams[0]);
    }
    if (fixed) cudaFreeHost(host);
}

void small_transfers() {
    for (int round = 0; round < 100; ++round) {
        plain[0] = char(round);
        for (size_t at = 0; at < 65536; at += fixed ? 65536 : 256) {
            cudaMemcpy(device + at, &plain[at], fixed ? 65536 : 256, up);  // GUILTY small-transfers
        }
        compute<<<1, 1>>>(device, 500);
        cudaDeviceSynchronize();
    }
}

void sync_readback() {
    for (int round = 0; round < 3000; ++round) {
        compute<<<1, 1>>>(device, 60);
        if (!fixed) cudaMemcpy(plain.data(), device, 4, down);  // GUILTY sync-readback
        think(40);
    }
    cudaMemcpy(plain.data(), device, 4, down);
}

void pin_churn() {
    char* host = nullptr;
    for (int round = 0; round < 40; ++round) {
        if (!fixed || round == 0) cudaMallocHost(&host, 8 * mib);  // GUILTY pin-churn
        compute<<<1, 1>>>(device, 2);
        cudaMemcpy(host, device, 8 * mib, down);
        if (!fixed || round == 39) cudaFreeHost(host);
    }
}

void no_overlap() {
    constexpr int rounds = 250;
    // Each round takes its own window on the array, so that no two send the same bytes.
    char* host = pin(16 * mib + rounds);
    std::memset(host, 1, rounds);
    for (int round = 0; round < rounds; ++round) {
        const int turn = fixed ? round % 2 : 0;
        char* buffer = device + turn * 16 * mib;
        cudaMemcpyAsync(buffer, host + round, 16 * mib, up, streams[turn]);  // GUILTY no-overlap
        compute<<<1, 1, 0, streams[turn]>>>(buffer, 300);
    }
}

void duplicate_transfer() {
    char* host = pin(32 * mib);
    for (int round = 0; round < 200; ++round) {
        if (!fixed || round == 0) cudaMemcpy(device, host, 32 * mib, up);  // GUILTY duplicate-transfer
        compute<<<1, 1>>>(device + 40 * mib, 200);
    }
}

void round_trip() {
    char* host = pin(32 * mib);
    for (int round = 0; round < 100; ++round) {
        if (!fixed || round == 0) cudaMemcpy(device, host, 32 * mib, up);  // GUILTY round-trip
        compute<<<1, 1>>>(device, 200);
        if (!fixed || round == 99) cudaMemcpy(host, device, 32 * mib, down);
    }
}

void pinned_unused() {
    char* host;
    cudaMallocHost(&host, 4 * mib);  // GUILTY pinned-unused
    cudaMemcpy(device, fixed ? host : plain.data(), 4 * mib, up);
}

void pinned_oversize() {
    char* host;
    cudaMallocHost(&host, (fixed ? 40 : 96) * mib);  // GUILTY pinned-oversize
    cudaMemcpy(device, host, 32 * mib, up);
}

void copy_of_mapped() {
    char* host;
    cudaHostAlloc(&host, mib, cudaHostAllocMapped);
    if (!fixed) cudaMemcpy(device, host, mib, up);  // GUILTY copy-of-mapped
    compute<<<1, 1>>>(fixed ? host + 4096 : device, 2);
}

void partial_registration() {
    const size_t skipped = fixed ? 0 : mib;
    cudaHostRegister(&plain[skipped], 8 * mib - skipped, cudaHostRegisterDefault);
    cudaMemcpy(device, plain.data(), 8 * mib, up);  // GUILTY partial-registration
    cudaHostUnregister(&plain[skipped]);
}

void host_buffer_race() {
    char* host = pin(4096);
    cudaEvent_t copied;
    cudaEventCreate(&copied);
    for (int round = 0; round < 8; ++round) {
        compute<<<1, 1, 0, streams[0]>>>(device, 2000);
        host[0] = char(round);
        cudaMemcpyAsync(device, host, 4096, up, streams[0]);  // GUILTY host-buffer-race
        cudaEventRecord(copied, streams[0]);
        while (fixed && cudaEventQuery(copied) == cudaErrorNotReady) think(20);
    }
}

void clean_one_upload() {
    cudaMemcpy(device, plain.data(), 64 * mib, up);
    compute<<<1, 1>>>(device, 100);
}

void clean_last_read() {
    for (int round = 0; round < 20; ++round) compute<<<1, 1>>>(device, 2000);
    cudaMemcpy(plain.data(), device, 4, down);
}

void clean_rare_reads() {
    for (int round = 0; round < 30; ++round) {
        compute<<<1, 1>>>(device, 5000);
        cudaMemcpy(plain.data(), device, 4, down);
    }
}

void clean_each_round_needs_the_last() {
    char* host = pin(16 * mib);
    for (int round = 0; round < 20; ++round) {
        cudaMemcpy(device, host, 16 * mib, up);
        compute<<<1, 1>>>(device, 400);
        cudaMemcpy(host, device, 16 * mib, down);
        ++host[7];
    }
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> twins{
        {"pageable-transfer", pageable_transfer},
        {"async-but-pageable", async_but_pageable},
        {"small-transfers", small_transfers},
        {"sync-readback", sync_readback},
        {"pin-churn", pin_churn},
        {"no-overlap", no_overlap},
        {"duplicate-transfer", duplicate_transfer},
        {"round-trip", round_trip},
        {"pinned-unused", pinned_unused},
        {"pinned-oversize", pinned_oversize},
        {"copy-of-mapped", copy_of_mapped},
        {"partial-registration", partial_registration},
        {"host-buffer-race", host_buffer_race},
        {"clean-one-upload", clean_one_upload},
        {"clean-last-read", clean_last_read},
        {"clean-rare-reads", clean_rare_reads},
        {"clean-each-round-needs-the-last", clean_each_round_needs_the_last}};
    if (count != 3 || twins.count(arguments[1]) == 0) return 2;
    fixed = std::strcmp(arguments[2], "fixed") == 0;
    plain.assign(64 * mib, 1);
    cudaMalloc(&device, 64 * mib);
    for (auto& stream : streams) cudaStreamCreate(&stream);
    compute<<<1, 1>>>(device, 1);
    cudaDeviceSynchronize();

    const auto start = Clock::now();
    twins.at(arguments[1])();
    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("RESULT %.0f 0\n", std::chrono::duration<double, std::nano>(Clock::now() - start).count());
    return status == cudaSuccess ? 0 : 1;
}
