#pragma once

#include <string_view>
#include <vector>

#include "core/trace/trace.hpp"

namespace pinscope::capture {

/// One copy that a call asks for. An end that is a CUDA array has the address 0.
struct AskedCopy {
    trace::Address source = 0;
    trace::Address destination = 0;
    Bytes bytes;
    bool is_contiguous = true;
};

using CopyReader = void (*)(const void* parameters, std::vector<AskedCopy>& copies);

/// For a driver function's name without its suffixes; null if its arguments are not understood.
CopyReader copy_reader_for(std::string_view function);

}  // namespace pinscope::capture
