#include "core/tracer/guard/read_guard.hpp"

#include "core/base/text.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {
namespace {

using trace::CallKind;

constexpr AddressRange all_memory{0, UINT64_MAX};

/// Of a call whose arguments each take a word.
template <class Handle>
Handle argument_at(const CUpti_CallbackData& call, std::size_t place) {
    return std::bit_cast<Handle>(static_cast<void* const*>(call.functionParams)[place]);
}

CUstream stream_of_memset(std::string_view function, const CUpti_CallbackData& call) {
    if (!function.ends_with("Async")) return nullptr;
    return contains(function, "D2D") ? as<cuMemsetD2D8Async_params>(call.functionParams).hStream
                                     : as<cuMemsetD8Async_params>(call.functionParams).hStream;
}

AddressRange bytes_of(const LockedBlock& block) {
    return {block.address, block.address + block.bytes.count};
}

}  // namespace

ReadGuard::ReadGuard(const Parts& parts)
    : parts_(parts),
      reporter_(*parts.cupti, *parts.log, *parts.stacks, *parts.threads),
      catcher_(reporter_, *parts.blocks, parts.calling_threads) {
    GuardedPages::all().begin_use();
    if (catcher_.is_hooked()) return;
    parts_.notes->add({"guard-not-preloaded",
                       "A process runs without the library that --guard-reads puts in LD_PRELOAD. Its system "
                       "calls fail on a guarded page, and a fault handler that it installs while a page is "
                       "guarded may get the guard's faults."});
}

void ReadGuard::note_gap(std::string_view what) const {
    parts_.notes->add({"not-guarded", "An early read may be missed: " + std::string(what) + "."});
}

void ReadGuard::set_on(bool is_on) {
    const std::scoped_lock lock(mutex_);
    is_on_ = is_on;
    if (!is_on) lift(pending_.take_within(all_memory));
}

void ReadGuard::lift(const PendingDownloads::Numbers& numbers) {
    for (const Guard::Number number : numbers) GuardedPages::all().lift(number);
    has_changed_pages_ = has_changed_pages_ || !numbers.empty();
}

ReadGuard::Stream ReadGuard::stream_of(const Call& call, CUstream handle) const {
    return parts_.streams->find({call.data.context, handle, call.api.is_per_thread}, call.thread.streams);
}

void ReadGuard::timed(const Call& call, auto work) {
    const Nanos start = parts_.cupti->now();
    const std::scoped_lock lock(mutex_);
    if (!is_on_) return;
    has_changed_pages_ = false;
    work();
    may_have_pending_ = pending_.size() > 0;
    const trace::Span span{start, parts_.cupti->now()};
    time_ += span.duration().count();
    if (has_changed_pages_) parts_.log->add(events::Pause{.span = span, .thread = call.thread.number});
}

// Its blocks are about to be freed. So few contexts end that the others' guards may go too.
void ReadGuard::before_context_ends() {
    const std::scoped_lock lock(mutex_);
    lift(pending_.take_within(all_memory));
}

void ReadGuard::before(const Call& call) {
    if (!may_have_pending_) return;
    for (const LockedBlock& block : call.thread.leaving)
        timed(call, [&] { lift(pending_.take_within(bytes_of(block))); });
    if (call.api.kind != CallKind::host_callback) return;
    auto* handle = as<CUstream>(call.data.functionParams);
    if (is_capturing(handle == nullptr && call.api.is_per_thread ? CU_STREAM_PER_THREAD : handle)) return;
    // The callback may run before this call returns, and may tell any thread. Nothing shows when it does.
    timed(call, [&] {
        const Stream stream = stream_of(call, handle);
        pending_.queue_work(stream);
        lift(pending_.take_before(stream));
        if (has_changed_pages_)
            note_gap("a download is guarded only until a host callback is queued behind it");
    });
}

void ReadGuard::after(const Call& call) {
    if (!may_have_pending_ && call.thread.copies.empty()) return;
    timed(call, [&] {
        follow_order(call);
        follow_wait(call);
        for (const AskedCopy& copy : call.thread.copies) follow_copy(call, copy);
    });
}

void ReadGuard::after_launch(const Call& call, CUstream stream) {
    if (may_have_pending_) timed(call, [&] { pending_.queue_work(stream_of(call, stream)); });
}

void ReadGuard::follow_order(const Call& call) {
    using Event = PendingDownloads::Event;
    const auto stream_at = [&](std::size_t place) {
        return stream_of(call, argument_at<CUstream>(call.data, place));
    };
    const ApiInfo& api = call.api;
    if (api.kind == CallKind::memset) {
        pending_.queue_work(stream_of(call, stream_of_memset(api.name, call.data)));
    } else if (api.kind == CallKind::graph_launch) {
        pending_.queue_work(stream_at(1));
    } else if (api.kind == CallKind::event_record) {
        pending_.record_event(argument_at<Event>(call.data, 0), stream_at(1));
    } else if (api.kind == CallKind::stream_wait) {
        pending_.queue_wait(stream_at(0), argument_at<Event>(call.data, 1));
    } else if (api.name.starts_with("cuStreamWaitValue") || api.name == "cuStreamBatchMemOp") {
        pending_.queue_wait_for_anything(stream_at(0));
    }
}

void ReadGuard::follow_wait(const Call& call) {
    using Event = PendingDownloads::Event;
    const ApiInfo& api = call.api;
    const bool waits = api.kind == CallKind::wait || api.kind == CallKind::poll;
    // CUDA does not promise that freeing waits, but it does wait, and programs count on it.
    const bool frees = (api.kind == CallKind::free || api.kind == CallKind::unpin) &&
                       as<trace::Address>(call.data.functionParams) != 0;
    if (waits && api.target == TargetForm::stream) {
        lift(pending_.take_before(stream_of(call, argument_at<CUstream>(call.data, 0))));
    } else if (waits && api.target == TargetForm::event) {
        lift(pending_.take_before(argument_at<Event>(call.data, 0)));
    } else if (api.name == "cuEventElapsedTime") {  // It fails unless both events are over.
        for (const std::size_t place : {1U, 2U})
            lift(pending_.take_before(argument_at<Event>(call.data, place)));
    } else if (waits || frees) {
        const TargetForm form = api.target == TargetForm::context ? api.target : TargetForm::current_context;
        const auto target = parts_.streams->target_of(form, call.data, false, call.thread.streams);
        lift(pending_.take_before(PendingDownloads::Context{target->context}));
    }
}

void ReadGuard::follow_copy(const Call& call, const AskedCopy& copy) {
    if (copy.bytes == 0_B) return;
    const auto block = parts_.blocks->find(copy.destination);
    if (call.thread.made_graph_node || call.api.graph_change != GraphChange::none) {
        if (block) note_gap("the downloads of a graph are not guarded");
        return;
    }
    if (!block && pending_.size() == 0) return;
    const bool is_untyped = copy.host_end == HostEnd::unknown;
    const bool to_pageable =
        !block && (is_untyped || copy.host_end == HostEnd::destination) && is_pageable(copy.destination);
    const bool from_host =
        copy.host_end == HostEnd::source ||
        (is_untyped && (parts_.blocks->overlapping(copy.source) != 0 || is_pageable(copy.source)));
    // A copy within the GPU never holds its thread. One into pageable memory or within the host always does.
    const bool has_waited = call.api.kind == CallKind::copy
                                ? from_host || to_pageable || block
                                : copy.is_alone && (to_pageable || (from_host && block));
    const Stream stream = stream_of(call, copy.stream);
    pending_.queue_work(stream);
    if (has_waited) {
        lift(pending_.take_before(stream));
    } else if (block && !from_host) {
        guard(call, copy, *block);
    }
}

void ReadGuard::guard(const Call& call, const AskedCopy& copy, const LockedBlock& block) {
    if (block.is_alias || block.outlives_context ||
        (!block.is_safe_to_read && block.flavour == trace::Flavour::pinned))
        return note_gap(
            "memory from a pool or cuMemCreate, or by the GPU's own address for it, is not guarded");
    const bool has_gaps = copy.destination_reach != copy.bytes;
    if (has_gaps && (!copy.shape || copy.shape->depth > 1 || copy.shape->destination_pitch == 0_B))
        return note_gap("a 3D download with gaps between its rows is not guarded");

    const AddressRange target{copy.destination, copy.destination + copy.destination_reach.count};
    // The rest of a registered block's first and last pages may be any of the heap: a mutex, or the tracer's
    // own data. The rest of the driver's pages is other pinned memory.
    const AddressRange allowed =
        block.is_safe_to_read ? bytes_of(block).pages_round() : bytes_of(block).pages_within();
    const Guard fresh{.number = Guard::Number{++guards_made_},
                      .call = call.thread.correlation,
                      .thread = call.thread.number,
                      .target = target,
                      .width = has_gaps ? copy.shape->width : copy.bytes,
                      .pitch = has_gaps ? copy.shape->destination_pitch : copy.bytes,
                      .pages = target.pages_round().shared_with(allowed)};
    if (fresh.pages != target.pages_round())
        note_gap("the pages that a registered buffer shares with other data are not guarded");
    if (fresh.pages.is_empty()) return;

    const Stream stream = stream_of(call, copy.stream);
    if (stream.stream == 0) return note_gap("CUPTI could not name the stream of a download");
    if (!catcher_.get_ready())
        return note_gap(
            "a thread that downloads blocks SIGSEGV, or the program has had too many handlers for it");
    lift(pending_.take_replaced_by(fresh, stream));
    if (pending_.size() == GuardedPages::most_guards) {
        lift(pending_.take_oldest());
        note_gap("only the latest " + std::to_string(GuardedPages::most_guards) +
                 " downloads are guarded at a time");
    }
    has_changed_pages_ = may_have_pending_ = true;
    pending_.add(fresh, stream);
    if (!GuardedPages::all().add(fresh)) note_gap("the system refused to protect the pages of a download");
}

void ReadGuard::flush() {
    reporter_.flush();
    if (reporter_.has_dropped_any()) note_gap("early touches came faster than they could be logged");
    if (GuardedPages::all().has_given_up())
        note_gap("a page was left open, since other data on it was in constant use");
    if (const Nanos time = Nanos(time_.exchange(0)) + catcher_.take_time(); time > Nanos::zero())
        parts_.log->add(events::GuardTime{static_cast<std::uint64_t>(time.count())});
}

}  // namespace pinscope::capture
