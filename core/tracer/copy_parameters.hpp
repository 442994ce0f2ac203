#pragma once

#include <cuda.h>

#include <string_view>
#include <vector>

#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {

/// Which end a call's arguments say is on the host.
enum class HostEnd : std::uint8_t { unknown, source, destination, neither };

/// One copy that a call asks for. An end that is a CUDA array has the address 0.
struct AskedCopy {
    trace::Address source = 0;
    trace::Address destination = 0;
    Bytes bytes;
    Bytes source_reach = bytes;  ///< From the first byte to the last.
    Bytes destination_reach = bytes;
    HostEnd host_end = HostEnd::unknown;
    bool is_alone = true;        ///< Not in a batch or a graph.
    bool reads_in_call = false;  ///< Its source is free again as the call returns, even if it is pinned.
    CUstream stream = nullptr;
    std::optional<trace::CopyShape> shape{};

    [[nodiscard]] bool is_contiguous() const { return source_reach == bytes && destination_reach == bytes; }
};

using CopyReader = void (*)(const void* parameters, std::vector<AskedCopy>& copies);

/// Null if its arguments are not understood.
CopyReader copy_reader_for(const ApiName& function);

}  // namespace pinscope::capture
