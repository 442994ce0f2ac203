#pragma once

#include <map>
#include <unordered_set>

#include "core/tracer/deep/chunk_hasher.hpp"
#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Logs uploads' chunk hashes: once for equal data, and for a buffer that was sent before, only those that
/// changed. Any thread may use it.
class ChunkLog {
public:
    explicit ChunkLog(EventLog& log) : log_(&log) {}

    void add(trace::Address address, Bytes bytes, ChunkHasher::Result data) {
        if (bytes < least_listed) return;
        const std::scoped_lock lock(mutex_);
        if (told_.size() == most_remembered) told_.clear();
        if (!told_.insert(data.hash).second) return;
        if (buffers_.size() == most_remembered) buffers_.clear();
        Buffer& buffer = buffers_[{address, bytes}];
        const auto& hashes = data.chunks.hashes;
        events::ChunkHashes event{.hash = data.hash, .chunk = data.chunks.chunk};
        if (data.chunks.share_equal_to(buffer.last.chunks) > 0.5 && ++buffer.changes % longest_chain != 0) {
            event.base = buffer.last.hash;
            for (std::uint32_t at = 0; at < hashes.size(); ++at) {
                if (hashes[at] == buffer.last.chunks.hashes[at]) continue;
                event.places.push_back(at);
                event.hashes.push_back(hashes[at]);
            }
        } else {
            event.hashes = hashes;
        }
        log_->add(event);
        buffer.last = std::move(data);
    }

private:
    /// Sending less of a smaller upload would gain nothing.
    static constexpr Bytes least_listed = 64_KiB;
    static constexpr std::size_t most_remembered = 1024;
    /// A list that is lost takes no more than this many with it.
    static constexpr std::uint32_t longest_chain = 256;

    struct Buffer {
        ChunkHasher::Result last;
        std::uint32_t changes = 0;
    };

    EventLog* log_;
    std::mutex mutex_;
    std::unordered_set<std::uint64_t> told_;
    std::map<std::pair<trace::Address, Bytes>, Buffer> buffers_;
};

}  // namespace pinscope::capture
