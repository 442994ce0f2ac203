#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "core/model/trace.hpp"

namespace pinscope::capture {

/// Hashes host memory chunk by chunk. One core reads memory several times more slowly than the link carries
/// it, so a large range is shared among threads, which sleep in between. Any thread may use it.
class ChunkHasher {
public:
    struct Result {
        std::uint64_t hash = 0;  ///< Of the whole.
        trace::ChunkHashes chunks;
    };

    /// The helpers start with the first large range.
    explicit ChunkHasher(std::optional<int> helpers = {});
    ChunkHasher(const ChunkHasher&) = delete;
    ChunkHasher& operator=(const ChunkHasher&) = delete;
    ~ChunkHasher();

    /// Memory that `may_vanish` is read through the kernel, and gives none if that fails.
    std::optional<Result> hash(trace::Address address, Bytes bytes, bool may_vanish);

private:
    struct Job;

    void share(Job& job);
    void help();

    std::uint64_t seed_;  ///< Never stored, so that a small buffer cannot be guessed from its hash.
    std::optional<int> wanted_helpers_;  ///< None for as many as the cores allow.
    std::mutex mutex_;
    std::condition_variable has_job_;
    Job* job_ = nullptr;
    bool is_ending_ = false;
    std::once_flag started_;
    std::vector<std::thread> helpers_;
};

}  // namespace pinscope::capture
