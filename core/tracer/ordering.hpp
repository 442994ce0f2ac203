#pragma once

#include <cuda.h>
#include <pthread.h>

#include <bit>
#include <optional>

// What tells a program that earlier work is over.
namespace pinscope::capture {

/// Equal for handles that name one stream.
using StreamKey = std::uintptr_t;

inline StreamKey key_of(CUstream stream, bool default_is_per_thread) {
    if (stream == CU_STREAM_PER_THREAD || (stream == nullptr && default_is_per_thread)) return pthread_self();
    return stream == CU_STREAM_LEGACY ? 0 : std::bit_cast<StreamKey>(stream);
}

/// With neither a stream nor an event, all work.
struct WaitTarget {
    std::optional<StreamKey> stream{};
    const void* event = nullptr;
};

}  // namespace pinscope::capture
