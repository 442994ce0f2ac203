#pragma once

#include <array>
#include <deque>
#include <memory_resource>
#include <unordered_map>

#include "core/io/native/run_digest.hpp"
#include "core/model/document.hpp"

namespace pinscope::import {

/// By the name of a CUDA or HIP function, runtime or driver.
trace::CallKind call_kind_of(std::string_view function);

/// From CUPTI's number for a copy's kind, which Nsight Systems and nvprof share up to 10.
trace::Direction direction_of(std::int64_t copy_kind);

/// Builds one trace from the rows of other profilers' files, which may come in any order.
class Assembler {
public:
    /// Within the file in hand.
    struct Origin {
        std::uint64_t process = 0;
        std::uint64_t correlation = 0;  ///< 0 for none.
    };
    struct Lane {
        std::uint64_t device = 0;
        std::uint64_t stream = 0;
    };

    /// What a call's arguments say of its copy.
    struct Asked {
        std::optional<Bytes> bytes{};
        trace::Direction direction = trace::Direction::unknown;
    };

    trace::TextId text(std::string_view words);
    trace::Id<trace::Process> process(std::uint64_t key);
    trace::Id<trace::Thread> thread(std::uint64_t process_key, std::uint64_t number);
    /// Equal frames, and equal stacks, get one row.
    trace::Id<trace::Frame> frame(trace::Frame described);
    trace::Id<trace::Stack> stack(const std::vector<trace::Id<trace::Frame>>& innermost_first);

    /// A row with impossible times or sizes is counted as lost.
    void add(trace::Call call, Origin origin);
    void add(Asked asked, Origin origin);
    void add(trace::Copy copy, Origin origin, Lane lane);
    void add(trace::Launch launch, Origin origin, Lane lane);
    void add(trace::Memset fill, Origin origin, Lane lane);
    void add(trace::Range range);

    /// Of calls with one correlation, keeps the outermost. Returns the file's calls, to be given their
    /// stacks.
    std::span<trace::Call> settle_calls();
    /// The name of the GPU that a process knows by this number.
    using GpuNames = std::function<std::string(std::uint64_t process_key, std::uint64_t device)>;
    /// Links work to its calls and its GPUs, and adds `time_base` to the file's times.
    format::RunDigest end_file(const GpuNames& names, Nanos time_base = {});
    /// The file with this digest stops before its end.
    void mark_cut(format::RunDigest& digest) {
        recording.was_cut = true;
        digest.mark_cut();
    }

    trace::Trace trace;
    format::Recording recording;

private:
    struct PendingCall {
        trace::Call call;
        Origin origin;
    };
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view words) const { return std::hash<std::string_view>()(words); }
    };

    void add_to_digest(trace::Span span, Bytes bytes, Lane lane);
    void note_unanswered_calls(std::span<const trace::Call> calls);
    bool is_sound(trace::Span span, Bytes bytes = {});
    trace::Id<trace::Stream> stream(std::uint64_t process_key, Lane lane);

    // Freed one by one, their nodes would leave holes between the trace's rows, and slow the analysis.
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<std::pmr::string, trace::TextId, Hash, std::equal_to<>> texts_{&arena_};
    std::pmr::map<std::pmr::string, trace::Id<trace::Frame>> frames_{&arena_};
    std::pmr::map<std::pmr::vector<trace::Id<trace::Frame>>, trace::Id<trace::Stack>> stacks_{&arena_};

    struct FileState {
        std::map<std::uint64_t, trace::Id<trace::Process>> processes;
        std::map<std::pair<std::uint64_t, std::uint64_t>, trace::Id<trace::Thread>> threads;
        std::map<std::array<std::uint64_t, 3>, trace::Id<trace::Stream>> streams;
        std::deque<PendingCall> calls;
        std::map<std::pair<std::uint64_t, std::uint64_t>, Asked> asked;
        std::vector<Origin> call_origins, copy_origins, launch_origins, memset_origins;
        std::size_t ranges = 0;
        std::optional<Nanos> last_work_end;
        format::RunDigest digest;
    } file_;
};

}  // namespace pinscope::import
