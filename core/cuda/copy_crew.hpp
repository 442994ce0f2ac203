#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/cuda/chunk_queue.hpp"

namespace pinscope::cuda {

/// The threads that copy chunks, for any number of transfers at once. They start when first needed, spin
/// during a transfer and for a moment after it, and then sleep. Any thread may use it.
class CopyCrew {
public:
    static constexpr int most_helpers = 15;
    static constexpr std::size_t most_queues = 16;

    /// How many threads this process can keep busy: its cores, or fewer under a quota.
    static int usable_cores();

    /// A thread of the crew's kind: on those of `cores` that its starter may use, if any, and deaf to the
    /// program's signals.
    static std::thread start_thread(const std::vector<int>& cores, const std::function<void()>& work);

    struct GiveBack {
        CopyCrew* crew;
        void operator()(ChunkQueue* queue) const { crew->give_back(*queue); }
    };
    using Queue = std::unique_ptr<ChunkQueue, GiveBack>;

    explicit CopyCrew(std::vector<int> cores = {});
    CopyCrew(const CopyCrew&) = delete;
    CopyCrew& operator=(const CopyCrew&) = delete;
    ~CopyCrew();

    /// Throws Error if all are in use.
    Queue take_queue();
    /// Keeps that many helpers at work until every queue is back.
    void call(int helpers);

    [[nodiscard]] const std::vector<int>& cores() const { return cores_; }

private:
    struct alignas(128) Helper {
        std::atomic<int> is_asleep = 0;
        std::thread thread;

        void wake();
    };

    void give_back(ChunkQueue& queue);
    void help(int number);
    bool copy_chunks();

    std::array<ChunkQueue, most_queues> queues_;
    std::array<Helper, most_helpers> helpers_;
    std::vector<int> cores_;
    std::chrono::microseconds linger_;
    std::mutex mutex_;
    std::atomic<std::uint32_t> queues_in_use_ = 0;  ///< A bit for each.
    std::atomic<int> wanted_ = 0;
    std::atomic<bool> is_ending_ = false;
};

}  // namespace pinscope::cuda
