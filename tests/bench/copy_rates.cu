// For boost_bench.py: prints the median nanoseconds of pageable and pinned copies, which take turns.
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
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

    const auto fresh_download = [&](std::size_t size) {
        void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        const long time = time_of(pages, device, size);
        munmap(pages, size);
        return time;
    };
    for (const std::size_t size : {4 * mib, 16 * mib, largest}) {
        std::map<std::string, std::vector<long>> times;
        const std::string mibs = '-' + std::to_string(size / mib);
        for (int round = 0; round < 9; ++round) {
            times["up" + mibs].push_back(time_of(device, array_of(size), size));
            times["up" + mibs + "-pinned"].push_back(time_of(device, pinned, size));
            times["down" + mibs].push_back(time_of(array_of(size), device, size));
            times["down" + mibs + "-pinned"].push_back(time_of(pinned, device, size));
        }
        for (int round = 0; round < 15 && size < largest; ++round) {
            times["cached-up" + mibs].push_back(time_of(device, arrays.data(), size));
            times["cached-down" + mibs].push_back(time_of(arrays.data() + size, device, size));
        }
        for (int round = 0; round < 9 && size < largest; ++round)
            times["untouched-down" + mibs].push_back(fresh_download(size));
        for (const auto& [name, each] : times) std::printf("%s %ld\n", name.c_str(), median(each));
    }
    return cudaGetLastError();
}
