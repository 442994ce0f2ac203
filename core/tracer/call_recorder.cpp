#include "core/tracer/call_recorder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

#include "core/tracer/deep/watched_calls.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {
namespace {

using trace::CallKind;

/// Below this, asking the kernel for the count would cost a noticeable part of the copy.
constexpr Bytes least_for_page_faults = 1_MiB;
/// A call that takes this long may be what leaves the GPU idle, and beside it a stack costs nothing.
constexpr Nanos long_call = std::chrono::microseconds(500);
/// To read the clock once more in every call would be a good part of what it measures. A prime, so that it
/// does not keep in step with the program's loop or the log's batches.
constexpr std::uint32_t usual_calls_for_each_timed = 17;

/// Unloads and queries take their subject first.
const void* first_argument(const CUpti_CallbackData& call) {
    return as<const void*>(call.functionParams);
}

CUresult result_of(const CUpti_CallbackData& call) {
    return *static_cast<const CUresult*>(call.functionReturnValue);
}

std::int64_t page_faults_so_far() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

bool is_worth_logging(const ApiInfo& api, CUresult result, const CallingThread& thread) {
    const bool touched_memory = thread.blocks.is_any || !thread.copies.empty() || !thread.pointers.empty();
    const bool has_failed = result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY && !api.is_chatter;
    return api.kind != CallKind::other || touched_memory || thread.made_graph_node || has_failed;
}

}  // namespace

CallRecorder::CallRecorder(const Cupti& cupti, EventLog& log, const CaptureOptions& options)
    : cupti_(&cupti),
      log_(&log),
      options_(options),
      reads_arguments_(options.reads_arguments && !options.light),
      follows_order_(options.frames != nullptr && !options.light),
      apis_(most_callbacks),
      notes_(options.frames),
      graphs_(cupti, log),
      spacer_(cupti),
      streams_(cupti, log),
      memory_(log, notes_) {
    for (CUpti_CallbackId id = 1; id < most_callbacks; ++id) {
        const ApiInfo& info = apis_[id].info = describe_callback(cupti, id);
        apis_[id].is_plain_launch = info.kind == CallKind::launch && info.read_launch != nullptr;
        apis_[id].is_followed = info.changes_state() || info.note || info.graph_change != GraphChange::none;
        if (info.copies()) copy_callbacks_[info.symbol] = id;
    }
    if (options.frames != nullptr) stacks_.emplace(cupti, threads_, log, *options.frames, notes_);
    if (options.joins_late) spacer_.note_copy_node();  // Its graphs so far may have some.
    if (options.deep) fingerprints_.emplace(cupti, blocks(), log, notes_);
    pthread_key_create(&thread_key_, [](void* state) {
        const std::unique_ptr<CallingThread> thread(static_cast<CallingThread*>(state));
        thread->shared->has_ended = true;
    });
}

CallRecorder::~CallRecorder() {
    delete static_cast<CallingThread*>(pthread_getspecific(thread_key_));
    pthread_key_delete(thread_key_);
}

bool CallRecorder::wants(CUpti_CallbackId id, bool while_tracing) const {
    const ApiInfo& api = apis_[id].info;
    if (api.switches_profiler) return static_cast<bool>(options_.on_profiler_call);
    if (api.stream_change != StreamChange::none) return stacks_.has_value();
    if (api.changes_state() || !while_tracing) return api.changes_state();
    if (api.asks_about_pointer) return stacks_ && stacks_->has_python() && options_.reads_arguments;
    if (api.is_chatter) return false;
    switch (api.kind) {
        using enum CallKind;
        case copy:
        case async_copy:
        case wait:
        case load: return true;
        case launch:
        case graph_launch:
        case memset:
        case host_callback: return !options_.light;
        // Most of these are watched only to see them fail.
        case other: return follows_order_ || (stacks_ && (api.read_copies != nullptr || api.note));
        default: return follows_order_;
    }
}

bool CallRecorder::can_do_without(CUpti_CallbackId id) const {
    const ApiInfo& api = apis_[id].info;
    const char* name = "";
    cupti_->cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    return (api.kind == CallKind::other && !api.changes_state()) || !driver_has(name);
}

void CallRecorder::guard_reads() {
    guard_ =
        new ReadGuard({cupti_, log_, &notes_, &blocks(), &streams_, &stack_table(), &threads_, thread_key_});
    guard()->set_on(stretch_ != 0);
}

void CallRecorder::begin_stretch() {
    // The waits since the last stretch were not seen.
    if (fingerprints_) fingerprints_->before_release(0);
    memory_.journal().set_open(true);
    if (ReadGuard* reads = guard()) reads->set_on(true);
    stretch_ = ++stretches_;
}

void CallRecorder::end_stretch() {
    if (ReadGuard* reads = guard()) reads->set_on(false);
    stretch_ = 0;
    memory_.journal().set_open(false);
}

CallingThread& CallRecorder::add_thread() {
    auto thread = std::make_unique<CallingThread>();
    if (stacks_) {
        stacks_->introduce(*thread->shared);
        thread->shared->quiet_since = cupti_->now();
        threads_.add(thread->shared);
    }
    pthread_setspecific(thread_key_, thread.get());
    return *thread.release();
}

void CallRecorder::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    if (id >= apis_.size()) return;
    CallingThread& thread = calling_thread();
    if (thread.boosted.call != nullptr) [[unlikely]]
        return on_boosts_call(apis_[id].info, call, thread);
    on_programs_call(id, call, thread);
}

void CallRecorder::on_programs_call(CUpti_CallbackId id, const CUpti_CallbackData& call,
                                    CallingThread& thread) {
    Api& api = apis_[id];
    // CUPTI calls back for the tracer's own queries too.
    if (std::exchange(thread.is_in_callback, true)) return;
    const std::unique_ptr<bool, decltype([](bool* flag) { *flag = false; })> leaving(&thread.is_in_callback);
    if (call.callbackSite == CUPTI_API_ENTER) {
        thread.shared->quiet_since.store(Nanos::zero(), std::memory_order_relaxed);
        thread.open_callback = id;
        thread.correlation = events::Correlation{call.correlationId};
        thread.stretch = stretch_.load(std::memory_order_relaxed);
        if (!api.is_plain_launch) enter(api.info, call, thread);
        *call.correlationData = static_cast<std::uint64_t>(now_for(thread).count());
        return;
    }
    const trace::Span span{.start = Nanos(*call.correlationData), .end = now_for(thread)};
    if (std::exchange(thread.open_callback, 0) == id) {  // Else tracing began within it.
        if (api.is_plain_launch) {
            leave_launch(api, call, thread, span);
        } else {
            leave(api, CUpti_CallbackData(call), thread, span);  // A copy, which no such query can change.
        }
    }
    if (guard() != nullptr) ReadGuard::end_call(thread);
    // What took long has set a later time.
    if (auto& quiet_since = thread.shared->quiet_since;
        quiet_since.load(std::memory_order_relaxed) == Nanos::zero())
        quiet_since.store(span.end, std::memory_order_relaxed);
}

void CallRecorder::enter(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread) {
    thread.made_graph_node = false;
    thread.blocks = {};
    if (!thread.clones.empty()) thread.clones = {};
    thread.copies.clear();
    if (api.read_copies != nullptr) api.read_copies(call.functionParams, thread.copies);
    if (follows_order_) space_graph_from_copy(api, call.context, thread);
    thread.leaving.clear();
    if (api.memory_change != MemoryChange::none)
        memory_.find_leaving(api.memory_change, call.functionParams, thread.leaving);
    if (fingerprints_) fingerprint_before(*fingerprints_, api, call, thread);
    if (ReadGuard* reads = guard()) reads->before({api, call, thread});
    // The GPU is at work, so this only shortens the wait.
    if (api.kind == CallKind::wait) log_->catch_up();

    thread.page_faults.reset();
    if (thread.copies.size() == 1 && stacks_) {
        const AskedCopy& copy = thread.copies.front();
        const bool may_fault = copy.host_end != HostEnd::neither && copy.bytes >= least_for_page_faults &&
                               blocks().overlapping(copy.source) == 0 &&
                               blocks().overlapping(copy.destination) == 0;
        if (may_fault) thread.page_faults = page_faults_so_far();
    }
}

void CallRecorder::space_graph_from_copy(const ApiInfo& api, CUcontext context, CallingThread& thread) {
    if (api.copies()) {
        const auto has_host_end = [](const AskedCopy& copy) {
            return copy.host_end == HostEnd::source || copy.host_end == HostEnd::destination;
        };
        if (thread.copies.empty() || !std::ranges::all_of(thread.copies, has_host_end))
            thread.may_have_copied_on_gpu = true;
    } else if (api.uploads_graph && spacer_.is_needed() &&
               std::exchange(thread.may_have_copied_on_gpu, false)) {
        const Nanos start = now_for(thread);
        spacer_.fill(context);
        thread.shared->spend(now_for(thread) - start);
    }
}

// A program makes a hundred launches for each other call, with its own code in the caches: so this touches
// little.
void CallRecorder::leave_launch(Api& api, const CUpti_CallbackData& call, CallingThread& thread,
                                trace::Span span) {
    if (!is_in_stretch(thread)) return;
    events::Call event = call_event(api, thread, span);
    StackNeed need = StackNeed::sampled;
    thread.pointers.clear();
    if (const CUresult result = result_of(call); result != CUDA_SUCCESS) {
        event.error = log_->number_of(error_name(result));
    } else {
        const AskedLaunch launch = api.info.read_launch(call.functionParams);
        if (ReadGuard* reads = guard()) reads->after_launch({api.info, call, thread}, launch.stream);
        if (thread.scanner.scan(launch, reads_arguments_ ? &blocks() : nullptr, thread.pointers))
            need = StackNeed::line;
        if (reads_arguments_) stored_.add_for_launch(launch.function, blocks(), thread.pointers);
        if (follows_order_)
            streams_.note_use({call.context, launch.stream, api.info.is_per_thread}, thread.streams);
    }
    if (span.duration() >= long_call) need = StackNeed::line;
    if (event.error != 0 || !thread.pointers.empty()) need = StackNeed::whole;
    const bool is_usual = need == StackNeed::sampled && !thread.stacks.budget.allows(span.end);
    log_call(event, {.need = need, .now = span.end}, thread);
    count_own_time(thread, span.end, is_usual);
}

void CallRecorder::count_own_time(CallingThread& thread, Nanos from, bool is_usual) const {
    if (is_usual && ++thread.usual_calls % usual_calls_for_each_timed != 0) return;
    const Nanos now = now_for(thread);
    thread.shared->spend((now - from) * (is_usual ? usual_calls_for_each_timed : 1));
    thread.shared->quiet_since.store(now, std::memory_order_relaxed);
}

void CallRecorder::leave(Api& api, const CUpti_CallbackData& call, CallingThread& thread, trace::Span span) {
    const ApiInfo& info = api.info;
    if (info.switches_profiler) return options_.on_profiler_call(info.name == "cuProfilerStart");
    if (thread.page_faults) thread.page_faults = page_faults_so_far() - *thread.page_faults;
    const CUresult result = result_of(call);
    thread.pointers.clear();
    if (api.is_followed && (result == CUDA_SUCCESS || info.stream_change == StreamChange::end_capture))
        follow(api, call, thread);
    if (!is_in_stretch(thread)) return leave_outside(api, thread, span);

    Nanos own_from = span.end;
    thread.stacks.table.met_other_stack = false;
    if (result == CUDA_SUCCESS) {
        if (watch_host_data(info, call, thread)) own_from = now_for(thread);
        if (reads_arguments_ && info.kind != CallKind::wait) find_pointers(info, call, thread);
        if (info.asks_about_pointer)
            stacks_->note_question(as<cuPointerGetAttributes_params>(call.functionParams).ptr, thread.stacks,
                                   *thread.shared);
    }
    if (info.kind == CallKind::poll && (result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY)) {
        if (const auto run = thread.polls.add(first_argument(call), span, result == CUDA_SUCCESS))
            log(api, call, thread, *run);
    } else if (is_worth_logging(info, result, thread)) {
        log(api, call, thread, span);
        if (options_.light && result == CUDA_SUCCESS) log_untimed_copies(info, call, thread, span.end);
    }
    const bool is_brief =
        !info.changes_state() && !thread.made_graph_node && result == CUDA_SUCCESS && !fingerprints_;
    count_own_time(thread, own_from, is_brief && !thread.stacks.table.met_other_stack);
}

bool CallRecorder::watch_host_data(const ApiInfo& api, const CUpti_CallbackData& call,
                                   CallingThread& thread) {
    ReadGuard* reads = guard();
    if (reads != nullptr) reads->after({api, call, thread});
    if (fingerprints_) fingerprint_after(*fingerprints_, api, call, thread);
    return reads != nullptr || fingerprints_;
}

void CallRecorder::leave_outside(Api& api, CallingThread& thread, trace::Span span) {
    if (!thread.blocks.pinned && !thread.blocks.logged_a_release) return;
    const events::Call event = call_event(api, thread, span);
    const CallStacks::Request request{.need = StackNeed::whole, .now = span.end, .wants_causes = false};
    if (thread.blocks.pinned) {
        memory_.journal().add_pinning(event,
                                      stacks_ ? stacks_->take(request, thread.stacks, *thread.shared) : 0);
    } else {
        log_call(event, request, thread);
    }
}

events::Call CallRecorder::call_event(Api& api, const CallingThread& thread, trace::Span span) {
    std::uint32_t name = api.name.load(std::memory_order_relaxed);
    if (name == 0) api.name = name = log_->number_of(api.info.name);
    CallKind kind = api.info.ends_context ? CallKind::load : api.info.kind;
    // The same calls give out host memory.
    if ((kind == CallKind::device_alloc || kind == CallKind::async_free) && thread.blocks.is_any)
        kind = CallKind::other;
    return {
        .correlation = thread.correlation, .span = span, .kind = kind, .thread = thread.number, .name = name};
}

EventLog::Writer CallRecorder::log_call(const events::Call& call, const CallStacks::Request& stack,
                                        CallingThread& thread) {
    const std::uint32_t number = stacks_ ? stacks_->take(stack, thread.stacks, *thread.shared) : 0;
    if (call.kind != CallKind::poll) thread.polls.interrupt();
    auto writer = log_->writer();
    writer.add(call);
    if (number != 0) {
        writer.add(events::CallStack{number});
        for (const auto& cause : thread.stacks.causes) writer.add(cause);
    }
    for (auto& pointer : thread.pointers) {
        pointer.correlation = call.correlation;
        writer.add(pointer);
    }
    return writer;
}

void CallRecorder::log(Api& api, const CUpti_CallbackData& call, CallingThread& thread, trace::Span span) {
    const ApiInfo& info = api.info;
    events::Call event = call_event(api, thread, span);
    if (const CUresult result = result_of(call); result != CUDA_SUCCESS)
        event.error = log_->number_of(error_name(result));

    std::optional<events::CallTarget> target;
    std::optional<events::DeviceMemory> memory;
    if (follows_order_ && event.error == 0) {
        if (info.target != TargetForm::none)
            target = streams_.target_of(info.target, call, info.is_per_thread, thread.streams);
        if (info.read_device_memory != nullptr && !thread.blocks.is_any)
            memory = info.read_device_memory(call.functionParams);
        for (const AskedCopy& copy : thread.copies)
            streams_.note_use({call.context, copy.stream, info.is_per_thread}, thread.streams);
    }

    const bool waits = info.kind == CallKind::wait || info.kind == CallKind::poll;
    CallStacks::Request stack{.need = info.stack, .now = span.end, .wants_causes = !waits};
    if (span.duration() >= long_call) stack.need = std::max(stack.need, StackNeed::line);
    if (waits && options_.light) stack.need = StackNeed::none;
    if (event.error != 0 || thread.blocks.is_any || !thread.copies.empty() || !thread.pointers.empty())
        stack.need = StackNeed::whole;

    if (thread.copies.size() == 1 && thread.copies.front().host_end == HostEnd::source)
        stack.upload = thread.copies.data();

    auto writer = log_call(event, stack, thread);
    if (thread.boosted.was_staged) writer.add(events::Boosted{});
    if (target) writer.add(*target);
    if (memory && memory->address != 0) writer.add(*memory);
    if (!thread.copies.empty()) log_requests(writer, thread);
}

void CallRecorder::log_untimed_copies(const ApiInfo& api, const CUpti_CallbackData& call,
                                      CallingThread& thread, Nanos now) {
    for (const AskedCopy& copy : thread.copies) {
        events::Copy event =
            copy_from_arguments(copy, blocks(), thread.last_block, thread.pageable, options_.reads_arguments);
        if (thread.made_graph_node || api.kind == CallKind::other) {
            if (event.direction == trace::Direction::d2d) continue;
            notes_.add({"graph-copies",
                        "Incomplete: the program puts transfers in a graph, and a light recording does not "
                        "see them run: record without --light.",
                        trace::NoteKind::work_missing});
        } else if (copy.bytes > 0_B) {
            const auto& stream =
                streams_.find({call.context, copy.stream, api.is_per_thread}, thread.streams);
            event.work = {thread.correlation, {now, now}, stream.device, stream.stream};
            log_->add(event);
            has_untimed_copy_.store(true, std::memory_order_relaxed);
        }
    }
}

void CallRecorder::log_requests(EventLog::Writer& writer, CallingThread& thread) const {
    const auto page_faults = static_cast<std::uint32_t>(thread.page_faults.value_or(0));
    for (const AskedCopy& copy : thread.copies) {
        std::uint32_t block = blocks().overlapping(copy.source, copy.source_reach, thread.last_block);
        const bool is_upload = block != 0 || copy.host_end == HostEnd::source;
        if (!is_upload)
            block = blocks().overlapping(copy.destination, copy.destination_reach, thread.last_block);
        writer.add(events::CopyRequest{.correlation = thread.correlation,
                                       .source = copy.source,
                                       .destination = copy.destination,
                                       .bytes = copy.bytes,
                                       .block = block});
        const Bytes reach = is_upload ? copy.source_reach : copy.destination_reach;
        if (reach != copy.bytes || page_faults != 0)
            writer.add(events::CopyDetail{.reach = reach, .page_faults = page_faults});
        if (copy.shape && follows_order_) writer.add(events::CopyShape{*copy.shape});
    }
}

void CallRecorder::follow(Api& followed, const CUpti_CallbackData& call, CallingThread& thread) {
    const ApiInfo& api = followed.info;
    if (api.note && !followed.was_noted.exchange(true)) notes_.add(*api.note);
    if (api.memory_change != MemoryChange::none)
        memory_.follow(api.memory_change, call, thread.leaving, thread.blocks);
    if (api.stream_change != StreamChange::none) streams_.follow(api.stream_change, call);
    if (api.graph_change != GraphChange::none && graphs_.follow(api.graph_change, call, thread.clones))
        thread.made_graph_node = true;
    if (api.finds_global) {
        // cuLibraryGetGlobal's arguments are laid out in the same way.
        const auto& asked = as<cuModuleGetGlobal_v2_params>(call.functionParams);
        if (asked.dptr == nullptr) return;
        stored_.add_global({.address = *asked.dptr,
                            .bytes = {asked.bytes != nullptr ? *asked.bytes : sizeof(void*)},
                            .owner = asked.hmod});
    } else if (api.unloads_code) {
        ArgumentScanner::forget_kernels();
        if (!api.ends_context) stored_.forget(first_argument(call));
    }
}

void CallRecorder::find_pointers(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread) {
    if (blocks().is_empty()) return;
    if (api.read_launch != nullptr) {
        const AskedLaunch launch = api.read_launch(call.functionParams);
        thread.scanner.scan(launch, &blocks(), thread.pointers);
        stored_.add_for_launch(launch.function, blocks(), thread.pointers);
    }
    if (api.read_target != nullptr) {
        const trace::Address target = api.read_target(call.functionParams);
        if (const std::uint32_t block = blocks().overlapping(target))
            thread.pointers.push_back({.block = block, .address = target});
    }
    for (const AskedCopy& copy : thread.copies) {
        const bool may_upload = copy.host_end == HostEnd::source || copy.host_end == HostEnd::unknown;
        if (may_upload && copy.is_alone && !thread.made_graph_node)
            stored_.scan_upload(copy, blocks(), thread.pointers);
    }
}

void CallRecorder::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
    CallingThread& thread = calling_thread();
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        // Its blocks' addresses may next be those of device memory, which the CPU must not read.
        if (ReadGuard* reads = guard()) reads->before_context_ends();
        memory_.end_context(resource.context, thread.correlation, thread.blocks);
        streams_.forget_handles();
        spacer_.forget(resource.context);
        if (fingerprints_) fingerprints_->before_release(0);
        return;
    }
    const auto& graph = *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
    // CUPTI leaves the node's type out, so the call must tell. One that was not seen may have been a copy.
    if (const ApiInfo& api = apis_[thread.open_callback].info;
        thread.open_callback == 0 || api.copies() || api.read_copies != nullptr)
        spacer_.note_copy_node();
    if (graphs_.on_node(id, graph, thread.correlation, thread.clones)) thread.made_graph_node = true;
    const auto touches_host = [&](const AskedCopy& copy) {
        return blocks().overlapping(copy.source) != 0 || blocks().overlapping(copy.destination) != 0;
    };
    if (thread.open_callback != 0 && !apis_[thread.open_callback].is_plain_launch &&
        std::ranges::any_of(thread.copies, touches_host) && graphs_.is_conditional_body(graph.graph)) {
        notes_.add({"conditional-copies",
                    "Incomplete: a conditional node of a graph copies pinned memory, and CUPTI does not "
                    "record those copies.",
                    trace::NoteKind::work_missing});
    }
}

}  // namespace pinscope::capture
