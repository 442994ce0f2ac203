#pragma once

#include <deque>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/copy_parameters.hpp"
#include "core/tracer/cupti.hpp"
#include "core/tracer/deep/chunk_log.hpp"
#include "core/tracer/event_log.hpp"
#include "core/tracer/notes.hpp"
#include "core/tracer/ordering.hpp"

namespace pinscope::capture {

/// Hashes the host's end of copies. Pageable memory is read only while its copy's call holds it, and locked
/// memory only while its block is locked. All the time that it takes is logged as the tracer's. Any thread
/// may use it.
class Fingerprinter {
public:
    struct Subject {
        events::Correlation correlation{};
        std::uint32_t thread = 0;
        StreamKey stream = 0;
        bool is_blocking = false;
    };

    Fingerprinter(const Cupti& cupti, const BlockRegistry& blocks, EventLog& log, Notes& notes);

    void before_copy(const Subject& call, const AskedCopy& copy);
    void after_copy(const Subject& call, const AskedCopy& copy);
    void event_recorded(const void* event, StreamKey stream);
    void before_wait(const WaitTarget& target, std::uint32_t thread) {
        settle(target, thread, trace::Moment::awaited);
    }
    void after_wait(const WaitTarget& target, std::uint32_t thread) {
        settle(target, thread, trace::Moment::arrived);
    }
    /// Returns once nothing reads the block; 0 stands for every block.
    void before_release(std::uint32_t block);

private:
    struct Pending {
        events::Fingerprint range;
        std::uint32_t block = 0;
        StreamKey stream = 0;
        std::uint64_t order = 0;
    };

    void after_copy_at(HostEnd end, const Subject& call, const AskedCopy& copy);
    void settle(const WaitTarget& target, std::uint32_t thread, trace::Moment moment);
    /// With the mutex held.
    void look_again_later(const Pending& copy);
    /// Hashes the range, and surveys the values of a large upload.
    std::optional<ChunkHasher::Result> read(const events::Fingerprint& range,
                                            const std::optional<LockedBlock>& locked);
    /// False if the memory is not safe or not quick to read.
    bool take(events::Fingerprint& range, std::uint32_t thread, std::uint32_t block);

    const Cupti* cupti_;
    const BlockRegistry* blocks_;
    EventLog* log_;
    Notes* notes_;
    ChunkHasher hasher_;
    ChunkLog chunks_;
    std::mutex mutex_;
    std::deque<Pending> pending_;
    std::unordered_map<const void*, std::pair<StreamKey, std::uint64_t>> events_;
    std::uint64_t order_ = 0;
    std::atomic<bool> has_pending_ = false;
};

}  // namespace pinscope::capture
