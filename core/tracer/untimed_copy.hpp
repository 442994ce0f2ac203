#pragma once

#include "core/tracer/block_registry.hpp"
#include "core/tracer/copy_parameters.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {

/// Host pages that one thread's small copies have used, and that the driver called pageable. To ask it again
/// would be much of such a copy's cost.
class PageablePages {
public:
    /// Only for an end that the call itself names as the host's: device memory may take a freed page's place.
    bool holds(trace::Address address, Bytes bytes) {
        if (bytes > page_size) return is_pageable(address);
        const std::uint64_t page = address / page_size.count;
        std::uint64_t& known = pages_.at(page % pages_.size());
        if (known != page && is_pageable(address)) known = page;
        return known == page;
    }

private:
    static constexpr Bytes page_size = 4_KiB;

    std::array<std::uint64_t, 61> pages_{};
};

/// What CUPTI's record would say of a copy that worked, but for its times. Any record makes CUPTI hook every
/// launch, so a light recording has none.
inline events::Copy copy_from_arguments(const AskedCopy& copy, const BlockRegistry& blocks,
                                        BlockRegistry::ThreadPart& last_block, PageablePages& pages,
                                        bool may_ask_driver) {
    using trace::Direction;
    using trace::HostKind;
    const auto kind_of = [&](trace::Address address, HostEnd end) {
        // One that starts before a registered range is pageable all the way.
        if (blocks.overlapping(address, 1_B, last_block) != 0) return HostKind::pinned;
        if (address == 0 || (copy.host_end != end && copy.host_end != HostEnd::unknown))
            return HostKind::none;
        if (!may_ask_driver) return copy.host_end == end ? HostKind::pageable : HostKind::unknown;
        if (copy.host_end != end) return is_pageable(address) ? HostKind::pageable : HostKind::none;
        return pages.holds(address, copy.bytes) ? HostKind::pageable : HostKind::unknown;
    };
    const HostKind source = kind_of(copy.source, HostEnd::source);
    const HostKind destination = kind_of(copy.destination, HostEnd::destination);
    Direction direction = destination == HostKind::none ? Direction::h2d : Direction::h2h;
    if (source == HostKind::none) direction = destination == HostKind::none ? Direction::d2d : Direction::d2h;
    if (copy.host_end == HostEnd::unknown &&
        (source == HostKind::unknown || destination == HostKind::unknown))
        direction = Direction::unknown;
    return {.bytes = copy.bytes, .direction = direction, .host_kind = std::min(source, destination)};
}

}  // namespace pinscope::capture
