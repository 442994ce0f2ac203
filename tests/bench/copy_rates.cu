// For boost_bench.py: prints the median nanoseconds of pageable and pinned copies, which take turns.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr std::size_t mib = 1 << 20;
constexpr std::size_t largest = 256 * mib;

long time_of(void* to, const void* from, std::size_t size) {
    const auto start = std::chrono::steady_clock::now();
    cudaMemcpy(to, from, size, cudaMemcpyDefault);
    cudaDeviceSynchronize();
    return (std::chrono::steady_clock::now() - start).count();
}

long median(std::vector<long> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main() {
    // Each copy takes the next part, so that none finds its array in the caches.
    std::vector<char> arrays(4 * largest, 1);
    std::size_t next = 0;
    const auto array_of = [&](std::size_t size) {
        next = next + size > arrays.size() ? size : next + size;
        return &arrays[next - size];
    };
    char* device = nullptr;
    char* pinned = nullptr;
    cudaMalloc(&device, largest);
    cudaMallocHost(&pinned, largest);

    std::vector<long> tiny(20'000);
    for (long& time : tiny) time = time_of(device, arrays.data(), 4);
    std::printf("tiny %ld\nfirst %ld\n", median(tiny), time_of(device, array_of(4 * mib), 4 * mib));
    time_of(device, array_of(largest), largest);

    for (const std::size_t size : {4 * mib, 16 * mib, largest}) {
        std::vector<long> times[4];
        for (int round = 0; round < 9; ++round) {
            times[0].push_back(time_of(device, array_of(size), size));
            times[1].push_back(time_of(device, pinned, size));
            times[2].push_back(time_of(array_of(size), device, size));
            times[3].push_back(time_of(pinned, device, size));
        }
        for (int at = 0; at < 4; ++at)
            std::printf("%s-%zu%s %ld\n", at < 2 ? "up" : "down", size / mib, at % 2 ? "-pinned" : "",
                        median(times[at]));
    }
    return cudaGetLastError();
}
