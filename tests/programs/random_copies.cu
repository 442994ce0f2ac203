// random_copies SEED...: for each, a random program of copies, kernels, streams and threads, which prints a
// hash of all that its host reads. Work is ordered by no more than CUDA promises, so a copy that breaks a
// promise changes it.
#include <cuda.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#define CHECK(call)                                                    \
    if (const int result = (call); result != 0) {                      \
        std::fprintf(stderr, "line %d: error %d\n", __LINE__, result); \
        std::_Exit(1);                                                 \
    }

constexpr std::size_t room = 48 << 20;
using Byte = unsigned char;

__global__ void dawdle(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

__global__ void scramble(Byte* data, std::size_t size, unsigned salt) {
    for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < size; at += gridDim.x * blockDim.x)
        data[at] = data[at] * 5 + (((at + salt) * 0x9E3779B97F4A7C15ULL) >> 56);
}

class Worker {
public:
    explicit Worker(unsigned seed) : random_(seed) {
        CHECK(cudaStreamCreate(&streams_[first_own]));
        CHECK(cudaStreamCreateWithFlags(&streams_[non_blocking], cudaStreamNonBlocking));
        CHECK(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
        CHECK(pick(2) ? cudaMalloc(&device_, room) : cudaMallocAsync(&device_, room, stream()));
        CHECK(cudaMemsetAsync(device_, 1, room, stream()));
        for (Byte*& array : arrays_) array = map_pages();
        CHECK(cudaHostRegister(arrays_[pinned], room, 0));
        CHECK(cudaHostRegister(arrays_[partly_pinned] + room / 2, 4096, 0));
    }

    std::uint64_t run() {
        for (int step = 0; step < 40; ++step) {
            change_stream();
            if (pick(2)) {
                dawdle<<<1, 1, 0, stream()>>>(pick(3'000'000));
                scramble<<<256, 256, 0, stream()>>>(device_, room, pick(1000));
            }
            copy();
        }
        std::vector<Byte> all(room);
        CHECK(cudaMemcpyAsync(all.data(), device_, room, cudaMemcpyDefault, stream()));
        CHECK(cudaStreamSynchronize(stream()));
        read(all.data(), room);
        return hash_;
    }

private:
    enum { legacy, per_thread, first_own, non_blocking };
    enum { pinned, partly_pinned };
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    static constexpr int null_stream = per_thread;
#else
    static constexpr int null_stream = legacy;
#endif

    static Byte* map_pages() {
        return static_cast<Byte*>(
            mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    }
    std::size_t pick(std::size_t count) { return random_() % count; }
    cudaStream_t stream() const { return current_ == null_stream ? nullptr : streams_[current_]; }

    void change_stream() {
        const int next = static_cast<int>(pick(4));
        const bool has_barrier =
            std::min(next, current_) == legacy && std::max(next, current_) != non_blocking;
        if (next != current_ && !has_barrier) {
            CHECK(cudaEventRecord(event_, stream()));
            CHECK(cudaStreamWaitEvent(streams_[next], event_));
        }
        current_ = next;
    }

    void read(const Byte* data, std::size_t size) {
        for (std::size_t at = 0; at < size; at += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, data + at, std::min<std::size_t>(8, size - at));
            hash_ = ((hash_ ^ word) * 0x9E3779B97F4A7C15ULL) ^ (hash_ >> 29);
        }
    }

    struct Writing {
        Byte* data;
        std::size_t size;
        std::uint64_t salt;

        void operator()() const {
            for (std::size_t at = 0; at + 8 <= size; at += 8) {
                const std::uint64_t word = (at + salt) * 0x9E3779B97F4A7C15ULL;
                std::memcpy(data + at, &word, 8);
            }
        }
    };

    int issue(bool is_upload, bool blocks, Byte* host, Byte* device, std::size_t size) {
        Byte* to = is_upload ? device : host;
        Byte* from = is_upload ? host : device;
        const auto address = [](Byte* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); };
        auto kind = is_upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
        switch (pick(4)) {
            case 0:
                return blocks ? cuMemcpy(address(to), address(from), size)
                              : cuMemcpyAsync(address(to), address(from), size, stream());
            case 1:
                if (is_upload)
                    return blocks ? cuMemcpyHtoD(address(to), from, size)
                                  : cuMemcpyHtoDAsync(address(to), from, size, stream());
                return blocks ? cuMemcpyDtoH(to, address(from), size)
                              : cuMemcpyDtoHAsync(to, address(from), size, stream());
            case 2: kind = cudaMemcpyDefault; [[fallthrough]];
            default:
                return blocks ? cudaMemcpy(to, from, size, kind)
                              : cudaMemcpyAsync(to, from, size, kind, stream());
        }
    }

    void copy() {
        const std::size_t size =
            pick(4) ? 1 + pick(std::size_t{40 << 20} >> pick(5)) : ((1 + pick(8)) << 21) + pick(3) - 1;
        const std::size_t which = pick(8);
        const bool is_fresh = which >= std::size(arrays_);
        Byte* array = is_fresh ? map_pages() : arrays_[which];
        const std::size_t offset = 1 + pick(std::min(room - size - 2, room / 2 - 2));
        Byte* host = array + offset;
        Byte* device = device_ + pick(room - size);
        const bool is_upload = pick(2);
        const bool blocks = current_ == null_stream && pick(3);

        Writing writing{host, size, pick(1000)};
        if (is_upload && blocks && pick(2)) {
            // Only an upload in the legacy stream waits for other streams before it reads its source.
            if (current_ == legacy) change_stream();
            dawdle<<<1, 1, 0, stream()>>>(2'000'000);
            CHECK(cudaLaunchHostFunc(stream(), [](void* it) { (*static_cast<Writing*>(it))(); }, &writing));
            while (current_ != null_stream) change_stream();
        } else if (is_upload) {
            writing();
        }
        CHECK(issue(is_upload, blocks, host, device, size));
        if (which == pinned) CHECK(cudaStreamSynchronize(stream()));
        // At once, and from the end, which is the last to be copied.
        const std::size_t tail = std::min<std::size_t>(size, 4096);
        if (is_upload) {
            std::memset(host + size - tail, 0xEE, tail);
            std::memset(host, 0xEE, size);
        } else {
            read(host + size - tail, tail);
            read(host - 1, size + 2);
        }
        if (is_fresh) munmap(array, room);
    }

    std::mt19937_64 random_;
    std::uint64_t hash_ = 0;
    cudaStream_t streams_[4]{cudaStreamLegacy, cudaStreamPerThread};
    int current_ = legacy;
    cudaEvent_t event_{};
    Byte* device_ = nullptr;
    Byte* arrays_[6]{};
};

int main(int count, char** words) {
    for (int word = 1; word < count; ++word) {
        const unsigned seed = std::atoi(words[word]);
        std::vector<std::uint64_t> hashes(1 + seed % 4);
        std::vector<std::thread> threads;
        for (unsigned at = 0; at < hashes.size(); ++at)
            threads.emplace_back([&, at] { hashes[at] = Worker(seed * 4 + at).run(); });
        for (std::thread& thread : threads) thread.join();
        for (const std::uint64_t hash : hashes) std::printf("%u %016lx\n", seed, hash);
    }
}
