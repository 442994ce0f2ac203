#pragma once

#include <bit>
#include <map>

#include "core/tracer/cupti.hpp"
#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Where a call's arguments name what it orders.
enum class TargetForm : std::uint8_t {
    none,
    stream,
    event,
    event_and_stream,
    stream_and_event,
    graph_and_stream,
    current_context,
    context
};

enum class StreamChange : std::uint8_t { none, create, create_non_blocking, begin_capture, end_capture };

/// Both for a driver function's name without its suffixes.
TargetForm target_form_of(std::string_view function, int version);
StreamChange stream_change_of(std::string_view function);

/// Turns streams' handles into the numbers of CUPTI's records, and logs what kind each stream is. Any thread
/// may use it, but not while holding a Writer.
class StreamTable {
public:
    struct Named {
        CUcontext context = nullptr;
        CUstream handle = nullptr;
        bool is_per_thread = false;
        bool operator==(const Named&) const = default;
    };
    struct ThreadPart {
        std::vector<std::pair<Named, events::StreamMade>> known;
        std::uint64_t generation = 0;
    };

    StreamTable(const Cupti& cupti, EventLog& log) : cupti_(&cupti), log_(&log) {}

    /// After a call that worked; a capture ends even if it failed.
    void follow(StreamChange change, const CUpti_CallbackData& call);
    /// The handles of a context that ends may be given out again.
    void forget_handles() { ++generation_; }

    const events::StreamMade& find(const Named& stream, ThreadPart& thread);
    /// A default stream is made by no call, so it is logged when it is first used.
    void note_use(const Named& stream, ThreadPart& thread) {
        if (std::bit_cast<std::uintptr_t>(stream.handle) <= last_default_handle) find(stream, thread);
    }
    /// None for a call that was captured into a graph, and so orders nothing itself.
    std::optional<events::CallTarget> target_of(TargetForm form, const CUpti_CallbackData& call,
                                                bool is_per_thread, ThreadPart& thread);

private:
    /// After null and CU_STREAM_LEGACY, CU_STREAM_PER_THREAD.
    static constexpr std::uintptr_t last_default_handle = 2;

    [[nodiscard]] events::StreamMade describe(const Named& stream, trace::StreamKind kind) const;
    [[nodiscard]] std::uint32_t number_of(CUcontext context) const;

    const Cupti* cupti_;
    EventLog* log_;
    std::atomic<std::uint64_t> generation_ = 0;
    std::atomic<int> captures_ = 0;
    std::mutex mutex_;
    std::map<CUstream, events::StreamMade> created_;
};

}  // namespace pinscope::capture
