#include "core/tracer/deep/chunk_hasher.hpp"

#include <sched.h>

#include <bit>
#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/own_thread.hpp"
#include "core/io/native/chunk_lists.hpp"
#include "core/tracer/careful_read.hpp"

namespace pinscope::capture {
namespace {

constexpr Bytes smallest_chunk = 4_KiB;
/// What a thread takes at a time.
constexpr Bytes piece_size = 256_KiB;
/// Below this, waking the helpers takes as long as the work.
constexpr Bytes least_shared = 2_MiB;
/// More would only wait for memory.
constexpr int most_helpers = 8;
/// Hashing empties the caller's caches, so the program's next calls are slower and a saving reads too low.
/// With so many helpers, the caller's part is hardly missed.
constexpr std::size_t fewest_to_work_alone = 4;
/// Helpers that take no piece for this long have no core.
constexpr auto patience_for_helpers = std::chrono::milliseconds(1);

int helpers_for_the_cores() {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min(cores - 1, most_helpers);
}

}  // namespace

struct ChunkHasher::Job {
    trace::Address address = 0;
    std::size_t size = 0;
    std::size_t chunk = 0;
    bool may_vanish = false;
    std::uint64_t seed = 0;
    std::vector<std::uint64_t> hashes;
    std::atomic<std::size_t> next = 0;
    std::atomic<int> helping = 0;
    std::atomic<bool> has_failed = false;

    [[nodiscard]] bool has_work() const { return next < size; }

    /// It spins, since a core that sleeps loses its caches too.
    void wait_while_others_work() const {
        using Clock = std::chrono::steady_clock;
        auto last_move = Clock::now();
        for (std::size_t seen = 0; has_work() && Clock::now() < last_move + patience_for_helpers;) {
            if (next == seen) continue;
            seen = next;
            last_move = Clock::now();
        }
    }

    void work() {
        const std::size_t step = std::max(chunk, piece_size.count);
        std::vector<char> copied(may_vanish ? std::min(size, piece_size.count) : 0);
        for (std::size_t start = next.fetch_add(step); start < size; start = next.fetch_add(step)) {
            for (std::size_t at = start; at < std::min(start + step, size); at += piece_size.count) {
                const std::size_t length = std::min(piece_size.count, size - at);
                if (may_vanish && !read_with_care(address + at, std::span(copied).first(length)))
                    has_failed = true;
                hash_piece(may_vanish ? copied.data() : std::bit_cast<const char*>(address + at), at, length);
            }
        }
    }

    /// A chunk of several pieces chains their hashes.
    void hash_piece(const char* data, std::size_t at, std::size_t length) {
        for (std::size_t done = 0; done < length; done += chunk) {
            std::uint64_t& hash = hashes[(at + done) / chunk];
            hash = XXH3_64bits_withSeed(data + done, std::min(chunk, length - done), seed ^ hash);
        }
    }
};

ChunkHasher::ChunkHasher(std::optional<int> helpers) : wanted_helpers_(helpers) {
    std::random_device random;
    seed_ = (std::uint64_t{random()} << 32U) | random();
}

ChunkHasher::~ChunkHasher() {
    {
        const std::scoped_lock lock(mutex_);
        is_ending_ = true;
    }
    has_job_.notify_all();
    for (auto& helper : helpers_) helper.join();
}

void ChunkHasher::help() {
    std::unique_lock lock(mutex_);
    while (has_job_.wait(lock, [&] { return is_ending_ || (job_ != nullptr && job_->has_work()); }),
           !is_ending_) {
        Job& job = *job_;
        ++job.helping;
        lock.unlock();
        try {
            job.work();
        } catch (const std::bad_alloc&) {
            job.has_failed = true;
        }
        --job.helping;
        lock.lock();
    }
}

void ChunkHasher::share(Job& job) {
    std::call_once(started_, [&] {
        const int count = wanted_helpers_.value_or(helpers_for_the_cores());
        while (std::ssize(helpers_) < count)
            helpers_.push_back(start_own_thread("pinscope-hash", [this] { help(); }));
    });
    std::unique_lock lock(mutex_);
    // While they help another thread, this one does its own.
    const bool is_helped = job_ == nullptr;
    if (is_helped) job_ = &job;
    lock.unlock();
    has_job_.notify_all();
    const auto withdraw = [&](Job* done) {
        lock.lock();
        if (job_ == done) job_ = nullptr;
        lock.unlock();
        while (done->helping > 0) std::this_thread::yield();
    };
    const std::unique_ptr<Job, decltype(withdraw)> shared(&job, withdraw);
    if (is_helped && helpers_.size() >= fewest_to_work_alone) job.wait_while_others_work();
    job.work();
}

std::optional<ChunkHasher::Result> ChunkHasher::hash(trace::Address address, Bytes bytes, bool may_vanish) {
    constexpr std::size_t most_chunks = events::ChunkLists::most_chunks;
    const std::size_t chunk =
        std::max(smallest_chunk.count, std::bit_ceil((bytes.count + most_chunks - 1) / most_chunks));
    Job job{address,    bytes.count, chunk,
            may_vanish, seed_,       std::vector<std::uint64_t>((bytes.count + chunk - 1) / chunk)};
    bytes >= least_shared ? share(job) : job.work();
    if (job.has_failed) return std::nullopt;
    return Result{
        .hash = XXH3_64bits_withSeed(job.hashes.data(), job.hashes.size() * sizeof(std::uint64_t), seed_),
        .chunks = {Bytes{chunk}, {job.hashes.begin(), job.hashes.end()}}};
}

}  // namespace pinscope::capture
