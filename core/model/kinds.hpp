#pragma once

#include <cstdint>
#include <string_view>

// The values of these enums are stored in files: add at the end, and never renumber.
namespace pinscope::trace {

enum class Direction : std::uint8_t { h2d, d2h, d2d, p2p, h2h, unknown, last = unknown };

/// How the GPU reached the host's end of a transfer.
enum class HostKind : std::uint8_t { pageable, pinned, mapped, managed, unknown, none, last = none };

/// How host memory was obtained, which says nothing of how it is then accessed.
enum class Flavour : std::uint8_t {
    unknown,
    pageable,
    pinned,
    write_combined,
    registered,
    mapped,
    managed,
    last = managed
};

enum class CallKind : std::uint8_t {
    other,
    copy,
    async_copy,
    launch,
    graph_launch,
    memset,
    wait,
    pin,
    unpin,
    host_callback,
    load,  ///< Start-up work: creating or ending a context, loading or compiling a module.
    poll,  ///< A query that found earlier work to be over.
    free,  ///< Freeing device memory, which waits for the GPU.
    device_alloc,
    async_free,  ///< Freeing device memory with no wait.
    event_record,
    stream_wait,  ///< Has a stream wait for an event.
    last = stream_wait
};

/// How a stream is ordered against the others of its context.
enum class StreamKind : std::uint8_t {
    unknown,
    legacy,    ///< The default stream, which waits for every blocking stream, as they do for it.
    blocking,  ///< A thread's own default stream is one too.
    non_blocking,
    last = non_blocking
};

/// Why a Python thread is taken to have caused a call on another thread.
enum class CauseKind : std::uint8_t {
    waiting,      ///< It stood still while the call was made.
    handed_over,  ///< It had asked CUDA about an array that holds the very bytes which the call uploads.
    last = handed_over
};

/// How a launch came by a pointer into host memory.
enum class PointerRoute : std::uint8_t {
    argument,
    inside_struct,
    module_global,
    device_memory,
    last = device_memory
};

/// Whose code a frame is, from the least to the most likely to be what the user can change.
enum class Owner : std::uint8_t { driver, system, framework, library, user, last = user };

enum class Framework : std::uint8_t { cpp, pycuda, pytorch, cupy, numba, jax, last = jax };

/// When host data was fingerprinted.
enum class Moment : std::uint8_t {
    queued,   ///< An upload's source, as its call began.
    awaited,  ///< An upload's source, as the program began to wait for it.
    arrived,  ///< A download's destination, once the program knew it to be over.
    last = arrived
};

/// How the CPU touched memory.
enum class Access : std::uint8_t { read, write, last = write };

/// What an upload's bytes were read as.
enum class WideType : std::uint8_t { float32, float64, last = float64 };

/// A narrower type that holds every sampled value.
enum class NarrowType : std::uint8_t {
    none,
    integer8,
    scaled8,  ///< At most 256 evenly spaced levels, as bytes are after a division by 255.
    integer16,
    float16,
    bfloat16,
    float32,
    scaled16,  ///< As audio is after a division by 32768.
    last = scaled16
};

/// What a note means for the checks.
enum class NoteKind : std::uint8_t {
    remark,
    work_missing,  ///< Copies or kernels may have run that are not in the trace.
    use_unknown,   ///< Pinned memory may have been used in a way that was not followed.
    last = use_unknown
};

constexpr bool crosses_link(Direction direction) {
    return direction == Direction::h2d || direction == Direction::d2h;
}

std::string_view name(Direction direction);
std::string_view name(HostKind kind);
std::string_view name(Flavour flavour);
std::string_view name(PointerRoute route);
std::string_view name(Framework framework);

}  // namespace pinscope::trace
