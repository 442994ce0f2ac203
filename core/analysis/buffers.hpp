#pragma once

#include "core/analysis/recording_analysis.hpp"

namespace pinscope::analysis {

/// A locked block, or a stretch of other host memory that copies touched. No allocation of the latter is
/// traced, so its size and life are at least these, and arrays that had the same address count as one.
struct HostBuffer {
    /// As the trace showed it to be used. With no use, as it was allocated.
    trace::HostKind kind = trace::HostKind::unknown;
    trace::Id<trace::HostBlock> block{};
    trace::Id<trace::Process> process{};
    trace::Address address = 0;
    Bytes bytes{};
    trace::Span life{};  ///< While it was locked, or else from its first copy to its last.

    // Rows of the trace's lists, in order of time.
    std::vector<std::uint32_t> copies{};
    std::vector<std::uint32_t> launches{};
    std::vector<trace::Id<trace::Site>> lines{};  ///< That used it, in the order in which they first did.
    Bytes uploaded{};
    Bytes downloaded{};
    std::uint64_t pageable_copies = 0;
    std::uint64_t staged_copies = 0;  ///< For which a framework filled or emptied it, out of sight.

    trace::Id<HostBuffer> replaced_by{};  ///< Of an unused block, the pageable array that was copied instead.
    trace::Id<HostBuffer> replaces{};

    [[nodiscard]] bool is_used() const { return !copies.empty() || !launches.empty(); }
};

struct Buffers {
    /// A dropped block with what took its place, and then the busiest first.
    trace::Table<HostBuffer> all;
    bool saw_every_use = false;

    /// The first whose list has this row of the trace's; none if there is none.
    [[nodiscard]] trace::Id<HostBuffer> used_by(std::vector<std::uint32_t> HostBuffer::* list,
                                                std::uint32_t row) const {
        const auto found = std::ranges::find_if(
            all, [&](const HostBuffer& it) { return std::ranges::binary_search(it.*list, row); });
        return found != all.end() ? all.id_of(*found) : trace::Id<HostBuffer>{};
    }
};

/// None if the recording has no host addresses.
std::optional<Buffers> buffers_of(const RecordingAnalysis& recording);

}  // namespace pinscope::analysis
