#pragma once

#include <unordered_map>

#include "core/io/native/events.hpp"

namespace pinscope::events {

/// Rebuilds one process's lists of chunk hashes, most of which are told as changes to another.
class ChunkLists {
public:
    /// The tracer cuts data into no more than this.
    static constexpr std::size_t most_chunks = 1024;

    void add(const ChunkHashes& event) {
        if (event.hashes.size() <= most_chunks) by_base_.emplace(event.base, event);
    }

    /// The rows by their data's hash. A list whose base was lost gets none.
    std::unordered_map<std::uint64_t, trace::Id<trace::ChunkHashes>> finish(trace::Trace& trace) const {
        std::unordered_map<std::uint64_t, trace::Id<trace::ChunkHashes>> rows;
        for (std::vector<std::uint64_t> bases{0}; !bases.empty();) {
            const std::uint64_t base = bases.back();
            bases.pop_back();
            for (auto [next, end] = by_base_.equal_range(base); next != end; ++next) {
                const ChunkHashes& event = next->second;
                if (event.hash == 0 || rows.contains(event.hash)) continue;
                rows[event.hash] =
                    trace.chunk_hashes.add(base == 0 ? trace::ChunkHashes{event.chunk, event.hashes}
                                                     : changed(trace.chunk_hashes[rows.at(base)], event));
                bases.push_back(event.hash);
            }
        }
        return rows;
    }

private:
    static trace::ChunkHashes changed(trace::ChunkHashes list, const ChunkHashes& event) {
        for (std::size_t at = 0; at < std::min(event.places.size(), event.hashes.size()); ++at) {
            if (event.places[at] < list.hashes.size()) list.hashes[event.places[at]] = event.hashes[at];
        }
        return list;
    }

    std::unordered_multimap<std::uint64_t, ChunkHashes> by_base_;
};

}  // namespace pinscope::events
