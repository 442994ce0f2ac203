#include "core/tracer/call_recorder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

#include "core/tracer/driver_parameters.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {
namespace {

using trace::CallKind;

constexpr CUpti_CallbackId most_callbacks = 2048;
/// Below this, asking the kernel for the count would cost a noticeable part of the copy.
constexpr Bytes least_for_page_faults = 1_MiB;

/// Frees, unloads, waits and queries all take their subject first.
template <class Handle = const void*>
Handle first_argument(const CUpti_CallbackData& call) {
    return as<Handle>(call.functionParams);
}

std::int64_t page_faults_so_far() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

WaitTarget target_of(const ApiInfo& api, const CUpti_CallbackData& call) {
    if (api.name.starts_with("cuStream"))
        return {.stream = key_of(first_argument<CUstream>(call), api.is_per_thread)};
    return {.event = api.name.starts_with("cuEvent") ? first_argument(call) : nullptr};
}

}  // namespace

struct CallRecorder::ThreadState {
    std::uint32_t number = static_cast<std::uint32_t>(gettid());
    CUpti_CallbackId open_callback = 0;
    events::Correlation correlation{};
    std::optional<std::int64_t> page_faults;
    std::vector<LockedBlock> leaving;
    bool changed_blocks = false;
    bool made_graph_node = false;
    GraphTracker::Clones clones;
    std::vector<AskedCopy> copies;
    std::vector<events::HostPointer> pointers;
    ArgumentScanner scanner;
    StackTable::ThreadPart stack;

    [[nodiscard]] Fingerprinter::Subject subject(const ApiInfo& api, const AskedCopy& copy) const {
        return {.correlation = correlation,
                .thread = number,
                .stream = key_of(copy.stream, api.is_per_thread),
                .is_blocking = api.kind == CallKind::copy};
    }
};

CallRecorder::CallRecorder(const Cupti& cupti, EventLog& log, const CaptureOptions& options)
    : cupti_(&cupti),
      log_(&log),
      reads_arguments_(options.reads_arguments),
      notes_(options.frames),
      memory_(log, notes_),
      graphs_(cupti, log) {
    for (CUpti_CallbackId id = 0; id < most_callbacks; ++id) {
        const char* name = nullptr;
        const bool exists =
            cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS;
        apis_.emplace_back().info = describe_api(exists && name != nullptr ? name : "");
    }
    if (options.frames != nullptr) stacks_.emplace(log, *options.frames);
    if (options.deep) fingerprints_.emplace(cupti, blocks(), log, notes_);
    pthread_key_create(&thread_key_, [](void* state) { delete static_cast<ThreadState*>(state); });
}

CallRecorder::~CallRecorder() {
    delete static_cast<ThreadState*>(pthread_getspecific(thread_key_));
    pthread_key_delete(thread_key_);
}

bool CallRecorder::wants(CUpti_CallbackId id, bool while_tracing) const {
    const ApiInfo& api = apis_[id].info;
    if (api.changes_state() || !while_tracing) return api.changes_state();
    // Only a whole program needs the rest, to see them fail.
    if (api.kind == CallKind::other && !stacks_) return false;
    return !api.is_chatter || (fingerprints_ && (api.kind == CallKind::poll || api.records_event));
}

bool CallRecorder::can_do_without(CUpti_CallbackId id) const {
    const ApiInfo& api = apis_[id].info;
    const char* name = "";
    cupti_->cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    return (api.kind == CallKind::other && !api.changes_state()) || !driver_has(name);
}

CallRecorder::ThreadState& CallRecorder::thread_state() const {
    auto* state = static_cast<ThreadState*>(pthread_getspecific(thread_key_));
    if (state == nullptr) {
        state = new ThreadState;
        pthread_setspecific(thread_key_, state);
    }
    return *state;
}

void CallRecorder::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    if (id >= apis_.size()) return;
    ThreadState& thread = thread_state();
    if (call.callbackSite == CUPTI_API_ENTER) {
        thread.open_callback = id;
        enter(apis_[id].info, call, thread);
        *call.correlationData = static_cast<std::uint64_t>(cupti_->now().count());
    } else if (std::exchange(thread.open_callback, 0) == id) {  // Else tracing began within it.
        leave(apis_[id], call, thread);
    }
}

void CallRecorder::enter(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread) {
    thread.correlation = events::Correlation{call.correlationId};
    thread.made_graph_node = thread.changed_blocks = false;
    if (!thread.clones.empty()) thread.clones = {};
    thread.copies.clear();
    if (api.read_copies != nullptr) api.read_copies(call.functionParams, thread.copies);
    thread.leaving.clear();
    memory_.find_leaving(api.memory_change, call.functionParams, thread.leaving);
    if (fingerprints_) fingerprint_before(api, call, thread);

    thread.page_faults.reset();
    if (thread.copies.size() == 1 && stacks_) {
        const AskedCopy& copy = thread.copies.front();
        const bool may_fault = copy.host_end != HostEnd::neither && copy.bytes >= least_for_page_faults &&
                               blocks().overlapping(copy.source) == 0 &&
                               blocks().overlapping(copy.destination) == 0;
        if (may_fault) thread.page_faults = page_faults_so_far();
    }
}

void CallRecorder::leave(Api& api, const CUpti_CallbackData& call, ThreadState& thread) {
    const trace::Span span{.start = Nanos(*call.correlationData), .end = cupti_->now()};
    const auto page_faults =
        static_cast<std::uint32_t>(thread.page_faults ? page_faults_so_far() - *thread.page_faults : 0);
    const ApiInfo& info = api.info;
    const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
    const bool failed = result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY;
    const bool tells_of_pending_copies = info.kind == CallKind::poll && result == CUDA_SUCCESS &&
                                         fingerprints_ && fingerprints_->has_pending();

    thread.pointers.clear();
    if (result == CUDA_SUCCESS) {
        follow(api, call, thread);
        if (reads_arguments_) find_pointers(info, call, thread);
        if (fingerprints_) fingerprint_after(info, call, thread);
    }
    const bool is_routine = info.kind == CallKind::other || info.kind == CallKind::poll;
    const bool touched_memory = thread.changed_blocks || !thread.copies.empty() || !thread.pointers.empty();
    if (is_routine && !failed && !touched_memory && !thread.made_graph_node && !tells_of_pending_copies)
        return;

    const bool wants_stack = failed || info.kind == CallKind::copy || info.kind == CallKind::async_copy ||
                             info.kind == CallKind::pin || info.kind == CallKind::unpin ||
                             info.kind == CallKind::graph_launch || touched_memory;
    const std::uint32_t stack = stacks_ && wants_stack ? stacks_->current(thread.stack) : 0;
    const std::uint32_t error = failed ? log_->number_of(error_name(result)) : 0;
    std::uint32_t name = api.name.load(std::memory_order_relaxed);
    if (name == 0) api.name = name = log_->number_of(info.name);

    auto writer = log_->writer();
    writer.add(events::Call{.correlation = thread.correlation,
                            .span = span,
                            .kind = info.ends_context ? CallKind::load : info.kind,
                            .thread = thread.number,
                            .name = name,
                            .error = error});
    if (stack != 0) writer.add(events::CallStack{stack});
    log_requests(writer, thread, page_faults);
    for (auto& pointer : thread.pointers) {
        pointer.correlation = thread.correlation;
        writer.add(pointer);
    }
}

void CallRecorder::log_requests(EventLog::Writer& writer, const ThreadState& thread,
                                std::uint32_t page_faults) const {
    for (const AskedCopy& copy : thread.copies) {
        std::uint32_t block = blocks().overlapping(copy.source, copy.source_reach);
        const bool is_upload = block != 0 || copy.host_end == HostEnd::source;
        if (!is_upload) block = blocks().overlapping(copy.destination, copy.destination_reach);
        writer.add(events::CopyRequest{.correlation = thread.correlation,
                                       .source = copy.source,
                                       .destination = copy.destination,
                                       .bytes = copy.bytes,
                                       .block = block});
        const Bytes reach = is_upload ? copy.source_reach : copy.destination_reach;
        if (reach != copy.bytes || page_faults != 0)
            writer.add(events::CopyDetail{.reach = reach, .page_faults = page_faults});
    }
}

void CallRecorder::follow(Api& followed, const CUpti_CallbackData& call, ThreadState& thread) {
    const ApiInfo& api = followed.info;
    if (api.note && !followed.was_noted.exchange(true)) notes_.add(api.note->kind, api.note->text);
    if (memory_.follow(api.memory_change, call, thread.leaving)) thread.changed_blocks = true;
    if (graphs_.follow(api.graph_change, call, thread.clones)) thread.made_graph_node = true;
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

void CallRecorder::find_pointers(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread) {
    if (blocks().is_empty()) return;
    if (api.read_launch != nullptr) {
        const AskedLaunch launch = api.read_launch(call.functionParams);
        thread.scanner.scan(launch, blocks(), thread.pointers);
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

void CallRecorder::fingerprint_before(const ApiInfo& api, const CUpti_CallbackData& call,
                                      const ThreadState& thread) {
    for (const AskedCopy& copy : thread.copies) fingerprints_->before_copy(thread.subject(api, copy), copy);
    if (api.kind == CallKind::wait) fingerprints_->before_wait(target_of(api, call), thread.number);
    for (const LockedBlock& block : thread.leaving) fingerprints_->before_release(block.block);
}

void CallRecorder::fingerprint_after(const ApiInfo& api, const CUpti_CallbackData& call,
                                     const ThreadState& thread) {
    if (thread.made_graph_node || api.graph_change != GraphChange::none)
        return;  // Nothing has been copied yet.
    if (api.kind == CallKind::wait || api.kind == CallKind::poll) {
        fingerprints_->after_wait(target_of(api, call), thread.number);
    } else if (api.records_event) {
        const auto& asked = as<cuEventRecord_params>(call.functionParams);
        fingerprints_->event_recorded(asked.hEvent, key_of(asked.hStream, api.is_per_thread));
    }
    for (const AskedCopy& copy : thread.copies) fingerprints_->after_copy(thread.subject(api, copy), copy);
}

void CallRecorder::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
    ThreadState& thread = thread_state();
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        // Its blocks' addresses may next be those of device memory, which the CPU must not read.
        thread.changed_blocks =
            memory_.end_context(resource.context, thread.correlation) || thread.changed_blocks;
        if (fingerprints_) fingerprints_->before_release(0);
        return;
    }
    const auto& graph = *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
    if (graphs_.on_node(id, graph, thread.correlation, thread.clones)) thread.made_graph_node = true;
    const auto touches_host = [&](const AskedCopy& copy) {
        return blocks().overlapping(copy.source) != 0 || blocks().overlapping(copy.destination) != 0;
    };
    if (std::ranges::any_of(thread.copies, touches_host) && graphs_.is_conditional_body(graph.graph)) {
        notes_.add(trace::NoteKind::work_missing,
                   "Incomplete: a conditional node of a graph copies pinned memory, and CUPTI does not "
                   "record those copies.");
    }
}

}  // namespace pinscope::capture
