#include "core/io/import/xla_profile.hpp"

#include <ranges>

#include "core/io/import/json_cursor.hpp"

namespace pinscope::import {

XlaProfile::XlaProfile(Assembler& assembler)
    : assembler_(&assembler),
      process_(assembler.process(0)),
      host_(assembler),
      earlier_calls_(assembler.trace.calls.size()) {}

XlaProfile::Plane XlaProfile::plane(std::string_view name) {
    if (constexpr std::string_view gpu = "/device:GPU:"; name.starts_with(gpu)) {
        if (const auto device = whole_number(name.substr(gpu.size()))) return {Plane::Kind::gpu, *device};
        throw InputError("it is a timeline of the kind that TensorFlow wrote before 2.2, which is not read");
    }
    has_tpus_ = has_tpus_ || name.starts_with("/device:TPU:");
    // The profiler usually merges the others into the first.
    const bool is_host = name.starts_with("/host:CPU") || name == "/host:CUPTI" ||
                         name == "/host:ROCTRACER" || name == "/host:python-tracer";
    return {is_host ? Plane::Kind::host : Plane::Kind::other};
}

XlaProfile::Line XlaProfile::line(Plane plane, std::uint64_t number, std::string_view name) {
    // A GPU's other lines, such as "XLA Ops" and "Steps", tell of the same work again. A stream loses its
    // name if CUPTI's own overhead falls on it.
    const bool is_derived =
        plane.kind == Plane::Kind::gpu && !name.starts_with("Stream #") && name != "CUPTI overhead";
    // The JSON has only the lower half of a number.
    return {is_derived ? Plane{} : plane, static_cast<std::uint32_t>(number)};
}

void XlaProfile::add(const Line& line, const XlaEvent& event) {
    if (line.plane.kind == Plane::Kind::gpu) add_work(line, event);
    if (line.plane.kind == Plane::Kind::host) host_.add(line.number, event);
}

void XlaProfile::add_work(const Line& line, const XlaEvent& event) {
    const Assembler::Origin origin{.correlation = event.correlation};
    const Assembler::Lane lane{line.plane.device, line.number};
    if (event.subject == XlaStat::kernel) {
        assembler_->add(trace::Launch{.span = event.span, .name = assembler_->text(event.name)}, origin,
                        lane);
    } else if (event.is_copy()) {
        assembler_->add(event.as_copy(), origin, lane);
    } else if (event.subject == XlaStat::memset) {
        assembler_->add(trace::Memset{.span = event.span, .bytes = event.bytes().value_or(0_B)}, origin,
                        lane);
    } else {
        return;
    }
    work_.push_back(event.span);
}

// JAX learns that work is over from a callback, which it queues straight after the work. The profile does not
// say in which stream.
void XlaProfile::settle_linked_calls() {
    trace::Trace& trace = assembler_->trace;
    const std::span calls(trace.calls.begin() + static_cast<std::ptrdiff_t>(earlier_calls_),
                          trace.calls.end());
    std::vector<trace::Id<trace::Stream>> streams(calls.size());
    const auto each_with_a_call = [&](const auto& rows, const auto& visit) {
        for (const auto& row : std::views::reverse(rows)) {
            if (trace.streams[row.stream].process != process_) break;
            if (row.call) visit(row, row.call.index - earlier_calls_);
        }
    };
    each_with_a_call(trace.launches, [&](const trace::Launch& launch, std::size_t at) {
        streams[at] = launch.stream;
        // A kernel may be named like a function of the API.
        if (calls[at].kind != trace::CallKind::graph_launch) calls[at].kind = trace::CallKind::launch;
    });
    each_with_a_call(trace.copies, [&](const trace::Copy& copy, std::size_t at) {
        // The callback after an upload only frees its buffer, and wakes no thread.
        if (copy.direction != trace::Direction::h2d) streams[at] = copy.stream;
    });

    std::vector<std::size_t> by_start(calls.size());
    std::iota(by_start.begin(), by_start.end(), 0);
    trace::sort_by(by_start, [&](std::size_t at) { return calls[at].span.start; });
    std::vector<trace::Id<trace::Stream>> last_used(trace.threads.size());
    for (const std::size_t at : by_start) {
        auto& stream = last_used[calls[at].thread.index];
        if (streams[at]) stream = streams[at];
        if (calls[at].kind == trace::CallKind::host_callback && stream)
            trace.targets.push_back(
                {.call = trace.calls.id_of(calls[at]), .stream = std::exchange(stream, {})});
    }
    trace::sort_by(trace.targets, &trace::CallTarget::call);
}

// A run's two files share only the times of its work, and the JSON may have just the earliest of them.
format::RunDigest XlaProfile::digest() {
    const auto times = [](trace::Span span) { return std::array{span.start, span.end}; };
    if (!work_.empty()) std::swap(work_.front(), *std::ranges::min_element(work_, {}, times));
    format::RunDigest made;
    for (const trace::Span span : work_)
        made.add({reinterpret_cast<const char*>(times(span).data()), sizeof times(span)});
    return made;
}

format::RunDigest XlaProfile::finish(Extent extent, Nanos start) {
    if (has_tpus_ && work_.empty())
        throw InputError("it is a profile of TPUs, and only a GPU's transfers are read");
    host_.finish();
    assembler_->end_file([&](std::uint64_t /*process*/, std::uint64_t device) { return gpus_[device]; },
                         start);
    settle_linked_calls();

    format::RunDigest made = digest();
    if (extent == Extent::cut) assembler_->mark_cut(made);
    if (extent == Extent::capped) {
        made.mark_cut();
        assembler_->trace.add_note({"records-stop-early",
                                    "Incomplete: the JSON has as many events as XLA's profiler writes at "
                                    "most, so the later ones were "
                                    "left out. Open the .xplane.pb beside it, which has them all.",
                                    trace::NoteKind::work_missing});
    }
    return made;
}

}  // namespace pinscope::import
