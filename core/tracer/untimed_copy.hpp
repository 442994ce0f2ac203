#pragma once

#include "core/tracer/block_registry.hpp"
#include "core/tracer/copy_parameters.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {

/// What CUPTI's record would say of a copy that worked, but for its times. Any record makes CUPTI hook every
/// launch, so a light recording has none.
inline events::Copy copy_from_arguments(const AskedCopy& copy, const BlockRegistry& blocks,
                                        bool may_ask_driver) {
    using trace::Direction;
    using trace::HostKind;
    const auto kind_of = [&](trace::Address address, HostEnd end) {
        // One that starts before a registered range is pageable all the way.
        if (blocks.overlapping(address) != 0) return HostKind::pinned;
        if (address == 0 || (copy.host_end != end && copy.host_end != HostEnd::unknown))
            return HostKind::none;
        if (!may_ask_driver) return copy.host_end == end ? HostKind::pageable : HostKind::unknown;
        if (is_pageable(address)) return HostKind::pageable;
        return copy.host_end == end ? HostKind::unknown : HostKind::none;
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
