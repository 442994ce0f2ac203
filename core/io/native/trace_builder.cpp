#include "core/io/native/trace_builder.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.hpp"
#include "core/io/native/chunk_lists.hpp"
#include "core/io/native/code_builder.hpp"
#include "core/io/native/decoder.hpp"
#include "core/io/native/graph_nodes.hpp"
#include "core/io/native/handles.hpp"
#include "core/io/native/joins.hpp"
#include "core/model/inferred_sites.hpp"

namespace pinscope::events {
namespace {

using trace::Id;

/// A call can ask for many copies. Each copy takes the next of its call's requests that has its size.
void match_requests(trace::Trace& trace,
                    const std::unordered_map<std::uint32_t, Id<trace::Call>>& graph_origins) {
    std::vector<Id<trace::CopyRequest>> first(trace.calls.size());
    for (const auto& request : trace.requests) {
        if (request.call && !first[request.call.index])
            first[request.call.index] = trace.requests.id_of(request);
    }
    for (const auto& [copy, origin] : graph_origins) trace.copies[copy].request = first[origin.index];
    for (auto& copy : trace.copies) {
        if (!copy.call || copy.request) continue;
        auto& next = first[copy.call.index];
        if (!next || next.index >= trace.requests.size()) continue;
        const auto& request = trace.requests[next];
        if (request.call != copy.call) continue;
        const Id<trace::CopyRequest> after{next.index + 1};
        const bool is_last = after.index == trace.requests.size() || trace.requests[after].call != copy.call;
        // The driver may merge a batch's copies into one record, or cut one copy into several.
        copy.request = next;
        if (!is_last && request.bytes == copy.bytes) next = after;
    }
}

/// CUPTI may go on recording for a moment after it is told to stop.
void drop_work_outside_stretches(trace::Trace& trace) {
    if (trace.stretches.empty()) return;
    std::map<std::pair<Id<trace::Process>, Nanos>, Nanos> ends;
    for (const auto& [span, process] : trace.stretches) ends[{process, span.start}] = span.end;
    const auto is_outside = [&](const auto& work) {
        if (work.call) return false;
        const auto process = trace.streams[work.stream].process;
        const auto later = ends.upper_bound({process, work.span.start});
        if (later == ends.begin()) return false;
        const auto& [begun, end] = *std::prev(later);
        return begun.first == process && end < work.span.start;
    };
    std::erase_if(trace.copies, is_outside);
    std::erase_if(trace.launches, is_outside);
    std::erase_if(trace.memsets, is_outside);
}

/// A damaged file cannot make it overflow.
Nanos bounded_sum(Nanos time, std::uint64_t more) {
    constexpr std::uint64_t longest = std::uint64_t{1} << 56U;
    return std::min(time + Nanos(std::min(more, longest)), Nanos(longest));
}

/// Older files give their notes no id, and version 1 no kind. Their words for these never changed.
trace::Note note_from_words(const std::string& text) {
    using enum trace::NoteKind;
    if (text.starts_with("The program runs untraced")) return {"untraced", text, work_missing};
    if (text.starts_with("The recording stopped early")) return {"stopped-early", text, work_missing};
    if (contains(text, "mapped access is not seen")) return {"arguments-unknown", text, use_unknown};
    return {"other", text};
}

}  // namespace

class TraceBuilder::ProcessEvents {
public:
    ProcessEvents(trace::Trace& trace, std::size_t invocation)
        : code_(trace.code),
          trace_(&trace),
          invocation_(invocation),
          texts_(trace.texts),
          threads_(trace.threads),
          streams_(trace.streams),
          blocks_(trace.blocks) {}

    void operator()(const Text& event) { trace_->texts[texts_.row_for(event.number, {})] = event.text; }

    void operator()(const Call& event) {
        last_call_ = {static_cast<std::uint32_t>(trace_->calls.size())};
        calls_.add(event.correlation, last_call_.index);
        trace_->calls.add({.span = event.span,
                           .name = texts_.row_or_none(event.name),
                           .error = texts_.row_or_none(event.error),
                           .thread = thread(event.thread),
                           .kind = event.kind});
    }

    void operator()(const CopyRequest& event) {
        requests_.add(event.correlation, trace_->requests.size());
        last_request_ = trace_->requests.add({.block = block(event.block),
                                              .source = event.source,
                                              .destination = event.destination,
                                              .bytes = event.bytes,
                                              .reach = event.bytes});
    }

    void operator()(const Copy& event) {
        last_work_ = {.is_copy = true,
                      .row = static_cast<std::uint32_t>(trace_->copies.size()),
                      .launch = event.work.correlation};
        copies_.add(event.work.correlation, trace_->copies.size());
        trace_->copies.push_back({.span = event.work.span,
                                  .bytes = event.bytes,
                                  .stream = stream(event.work),
                                  .direction = event.direction,
                                  .host_kind = event.host_kind});
    }

    void operator()(const Kernel& event) {
        last_work_ = {.is_copy = false,
                      .row = static_cast<std::uint32_t>(trace_->launches.size()),
                      .launch = event.work.correlation};
        launches_.add(event.work.correlation, trace_->launches.size());
        trace_->launches.push_back(
            {.span = event.work.span, .name = texts_.row_or_none(event.name), .stream = stream(event.work)});
    }

    void operator()(const BlockPinned& event) {
        const auto id = blocks_.row_for(event.block, {});
        pinnings_.add(event.correlation, id.index);
        // Memory from cuMemCreate is told twice, in either order: as it is made, and as it gets its address.
        trace_->blocks[id] = {.address = std::max(event.address, trace_->blocks[id].address),
                              .bytes = event.bytes,
                              .flavour = event.flavour,
                              .flags = event.flags,
                              .process = process()};
    }

    void operator()(const BlockReleased& event) {
        if (const auto id = block(event.block)) releases_.add(event.correlation, id.index);
    }

    void operator()(const HostPointer& event) {
        pointers_.add(event.correlation, trace_->host_pointers.size());
        trace_->host_pointers.push_back(
            {.block = block(event.block), .address = event.address, .route = event.route});
    }

    void operator()(const LinkSample& event) { link_.push_back(event.sample); }
    void operator()(const CoarseLinkSample& event) { coarse_link_.push_back(event.sample); }

    void operator()(const Loss& event) {
        trace_->lost_records += event.records;
        if (process_ && event.records > 0) trace_->processes[process_].lost_work = true;
    }

    void operator()(const CallStack& event) {
        if (last_call_) trace_->calls[last_call_].stack = code_.stack(event.stack);
    }

    void operator()(const Boosted& /*event*/) {
        if (last_call_) trace_->calls[last_call_].is_boosted = true;
    }

    void operator()(const CopyDetail& event) {
        if (!last_request_) return;
        trace_->requests[last_request_].reach = event.reach;
        trace_->requests[last_request_].page_faults = event.page_faults;
    }

    void operator()(const FromGraph& event) {
        if (last_work_) graph_work_.emplace_back(*last_work_, event.node);
    }

    void operator()(const GraphNode& event) { nodes_.add(event); }

    void operator()(const Memset& event) {
        memsets_.add(event.work.correlation, trace_->memsets.size());
        trace_->memsets.push_back(
            {.span = event.work.span, .bytes = event.bytes, .stream = stream(event.work)});
    }

    void operator()(const Range& event) {
        trace_->ranges.push_back(
            {.span = event.span, .name = texts_.row_or_none(event.name), .thread = thread(event.thread)});
    }

    void operator()(const Pause& event) {
        trace_->pauses.push_back({.span = event.span, .thread = thread(event.thread)});
    }

    void operator()(const Fingerprint& event) {
        fingerprints_.add(event.correlation, trace_->fingerprints.size());
        trace_->fingerprints.push_back({.time = event.span.start,
                                        .end = event.span.end,
                                        .hash = event.hash,
                                        .address = event.address,
                                        .bytes = event.bytes,
                                        .moment = event.moment});
    }

    void operator()(const Frame& event) { code_.add(event); }
    void operator()(const Stack& event) { code_.add(event); }
    void operator()(const SourceLine& event) { trace_->code.sources[event.file][event.line] = event.text; }

    void operator()(const ProcessBegan& event) {
        trace_->processes[process()] = {
            .pid = event.pid,
            .rank = event.rank_plus_one > 0 ? std::optional(event.rank_plus_one - 1) : std::nullopt,
            .host = event.host,
            .program = event.program};
    }

    void operator()(const ProcessEnded& /*event*/) { trace_->processes[process()].has_ended = true; }
    void operator()(const ProcessExited& event) {
        trace_->processes[process()].exit_code = static_cast<int>(event.code & 0xFFU);
    }
    void operator()(const PlainNote& event) { (*this)(Note{note_from_words(event.text)}); }
    void operator()(const UnnamedNote& event) {
        (*this)(Note{{note_from_words(event.text).id, event.text, event.kind}});
    }

    void operator()(const Note& event) {
        trace_->add_note(event);
        if (process_ && event.kind == trace::NoteKind::work_missing)
            trace_->processes[process_].lost_work = true;
    }

    void operator()(const StreamMade& event) {
        trace::Stream& made = trace_->streams[stream(event)];
        made.context = event.context;
        made.kind = event.kind;
    }

    void operator()(const CallTarget& event) {
        if (!last_call_) return;
        if (event.event != 0) handles_.add_event(*trace_, last_call_, event.event);
        trace_->targets.push_back({.call = last_call_,
                                   .stream = event.stream != 0 ? stream(event) : Id<trace::Stream>{},
                                   .context = event.context});
    }

    void operator()(const DeviceMemory& event) {
        if (last_call_) handles_.add_memory(last_call_, event);
    }

    void operator()(const CallCause& event) {
        if (last_call_)
            causes_.push_back({last_call_, thread(event.thread), code_.stack(event.stack), event.kind});
    }

    void operator()(const CopyShape& event) {
        if (!last_request_) return;
        auto& row = shapes_[event.shape];
        if (!row) row = trace_->shapes.add(event.shape);
        trace_->requests[last_request_].shape = row;
    }

    void operator()(const KernelShape& event) {
        if (!last_work_ || last_work_->is_copy) return;
        auto& row = kernel_shapes_[event.shape];
        if (!row) row = trace_->kernel_shapes.add(event.shape);
        trace_->launches[last_work_->row].shape = row;
    }

    void operator()(const ChunkHashes& event) { chunks_.add(event); }

    void operator()(const HostSample& event) {
        trace_->samples.push_back({event.span, thread(event.thread), code_.stack(event.stack)});
    }

    void operator()(const Stretch& event) {
        process();
        stretch_ends_[event.span.start] = std::max(stretch_ends_[event.span.start], event.span.end);
    }

    void operator()(const TracerTime& event) {
        auto& time = trace_->processes[process()].tracer_time;
        time = bounded_sum(time.value_or(Nanos::zero()), event.nanoseconds);
    }

    void operator()(const GuardTime& event) {
        auto& time = trace_->processes[process()].guard_time;
        time = bounded_sum(time, event.nanoseconds);
    }

    void operator()(const ValueSurvey& event) {
        surveys_.add(event.correlation, trace_->surveys.size());
        trace_->surveys.push_back({.address = event.address, .values = event.values});
    }

    void operator()(const EarlyTouch& event) {
        touches_.add(event.correlation, trace_->early_touches.size());
        trace_->early_touches.push_back({.time = event.span.start,
                                         .address = event.address,
                                         .thread = thread(event.thread),
                                         .stack = code_.stack(event.stack),
                                         .access = event.access,
                                         .is_inferred = event.python_thread != 0});
    }

    void operator()(const Gpu& event) { gpus_[event.device] = event; }
    void operator()(const GpuSize& event) { gpu_sizes_[event.device] = event.size; }

    template <class Event>
        requires is_one_of<Event, DevicesVisible, RawSample, ModuleLoaded, CellText, MayEnd>
    void operator()(const Event& /*event*/) {}

    [[nodiscard]] Id<trace::Process> known_process() const { return process_; }
    [[nodiscard]] std::size_t invocation() const { return invocation_; }
    [[nodiscard]] std::span<const trace::Cause> causes() const { return causes_; }

    /// Without an address, as in version 1, a device's number is all there is to go by.
    void link_gpus(std::map<std::pair<std::size_t, std::string>, Id<trace::Gpu>>& cards) {
        const auto card_of = [&](std::uint32_t device) {
            const Gpu& gpu = gpus_[device];
            auto& row = cards[{invocation_,
                               gpu.pci_address.empty() ? std::to_string(device) : lower(gpu.pci_address)}];
            if (!row) row = trace_->gpus.add({.name = gpu.name});
            if (const auto size = gpu_sizes_.find(device); size != gpu_sizes_.end())
                trace_->gpus[row].size = size->second;
            return row;
        };
        for (const auto& [key, id] : streams_.rows())
            trace_->streams[id].gpu = card_of(trace_->streams[id].device);
        for (const auto& [own, all] :
             {std::pair(&link_, &trace_->link), {&coarse_link_, &trace_->coarse_link}}) {
            for (const trace::LinkSample& sample : *own)
                all->emplace_back(sample).gpu = card_of(sample.device);
        }
    }

    void link_calls(std::unordered_map<std::uint32_t, Id<trace::Call>>& origins_of_copies) {
        using Row = std::uint32_t;
        trace::Trace& trace = *trace_;
        requests_.join(calls_, [&](Row row, Row call) { trace.requests[{row}].call = {call}; });
        copies_.join(calls_, [&](Row row, Row call) { trace.copies[row].call = {call}; });
        launches_.join(calls_, [&](Row row, Row call) {
            trace.launches[row].origin = trace.launches[row].call = {call};
        });
        pointers_.join(calls_, [&](Row row, Row call) { trace.host_pointers[row].call = {call}; });
        pinnings_.join(calls_, [&](Row row, Row call) { trace.blocks[{row}].pinned_by = {call}; });
        releases_.join(calls_, [&](Row row, Row call) { trace.blocks[{row}].released_by = {call}; });
        memsets_.join(calls_, [&](Row row, Row call) { trace.memsets[row].call = {call}; });
        surveys_.join(calls_, [&](Row row, Row call) { trace.surveys[row].call = {call}; });
        touches_.join(calls_, [&](Row row, Row call) { trace.early_touches[row].call = {call}; });
        const auto lists = chunks_.finish(trace);
        fingerprints_.join(calls_, [&](Row row, Row call) {
            trace::Fingerprint& print = trace.fingerprints[row];
            print.call = {call};
            if (const auto list = lists.find(print.hash); list != lists.end()) print.chunks = list->second;
        });
        handles_.finish(trace);
        add_stretches();
        nodes_.sort();
        Awaiting origins;
        for (std::size_t at = 0; at < graph_work_.size(); ++at)
            origins.add(nodes_.origin_of(graph_work_[at].second, graph_work_[at].first.launch), at);
        origins.join(calls_, [&](Row at, Row call) {
            const Work& work = graph_work_[at].first;
            (work.is_copy ? origins_of_copies[work.row] : trace.launches[work.row].origin) = {call};
        });
        code_.finish();
    }

private:
    struct Work {
        bool is_copy = false;
        std::uint32_t row = 0;
        Correlation launch{};
    };

    void add_stretches() {
        if (stretch_ends_.empty()) return;
        for (const auto& [start, end] : stretch_ends_) trace_->stretches.push_back({{start, end}, process_});
        const auto mark = [&](std::uint32_t /*block*/, std::uint32_t row) {
            trace::Call& call = trace_->calls[{row}];
            const auto after = stretch_ends_.upper_bound(call.span.start);
            call.is_outside = after == stretch_ends_.begin() || std::prev(after)->second < call.span.start;
        };
        pinnings_.join(calls_, mark);
        releases_.join(calls_, mark);
    }

    /// Made on first use, since the launcher's own events are about no process.
    Id<trace::Process> process() {
        if (!process_) process_ = trace_->processes.add({});
        return process_;
    }

    Id<trace::Thread> thread(std::uint32_t number) {
        return threads_.row_for(number, {.process = process(), .number = number});
    }

    Id<trace::HostBlock> block(std::uint32_t number) {
        return blocks_.row_or_none(number, {.process = process()});
    }

    Id<trace::Stream> stream(const auto& work) {
        return streams_.row_for((std::uint64_t{work.device} << 32U) | work.stream,
                                {.process = process(), .device = work.device, .number = work.stream});
    }

    CodeBuilder code_;
    trace::Trace* trace_;
    std::size_t invocation_;
    Id<trace::Process> process_;
    Numbering<std::string> texts_;
    Numbering<trace::Thread> threads_;
    Numbering<trace::Stream> streams_;
    Numbering<trace::HostBlock> blocks_;
    Awaiting calls_, requests_, copies_, launches_, pointers_, pinnings_, releases_, memsets_, fingerprints_;
    Awaiting surveys_, touches_;
    Id<trace::Call> last_call_;
    Id<trace::CopyRequest> last_request_;
    std::optional<Work> last_work_;
    std::vector<std::pair<Work, std::uint64_t>> graph_work_;
    GraphNodes nodes_;
    Handles handles_;
    ChunkLists chunks_;
    std::vector<trace::Cause> causes_;
    std::map<trace::CopyShape, Id<trace::CopyShape>> shapes_;
    std::map<Nanos, Nanos> stretch_ends_;  ///< By their starts.
    std::map<std::uint32_t, Gpu> gpus_;
    std::map<std::uint32_t, trace::GpuSize> gpu_sizes_;
    std::map<trace::KernelShape, Id<trace::KernelShape>> kernel_shapes_;
    std::vector<trace::LinkSample> link_, coarse_link_;
};

TraceBuilder::TraceBuilder() = default;
TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::add_events(std::uint64_t channel, std::string_view encoded, std::size_t invocation) {
    auto& process = processes_[channel];
    if (!process) process = std::make_unique<ProcessEvents>(trace_, invocation);
    if (Decoder::each(encoded, *process) > 0) note_skipped_data();
}

void TraceBuilder::note_skipped_data() {
    trace_.add_note({"newer-file", std::string(skipped_data)});
}

std::multimap<std::size_t, Id<trace::Process>> TraceBuilder::processes_by_invocation() const {
    std::multimap<std::size_t, Id<trace::Process>> all;
    for (const auto& [channel, events] : processes_) {
        if (events->known_process()) all.emplace(events->invocation(), events->known_process());
    }
    return all;
}

trace::Trace TraceBuilder::finish() && {
    std::unordered_map<std::uint32_t, Id<trace::Call>> origins_of_copies;
    std::map<std::pair<std::size_t, std::string>, Id<trace::Gpu>> cards;
    for (const auto& [channel, process] : processes_) {
        process->link_calls(origins_of_copies);
        process->link_gpus(cards);
    }
    // Each file of an invocation has all its samples.
    const auto moment = [](const trace::LinkSample& sample) {
        return std::pair(sample.span.start, sample.gpu);
    };
    for (auto* samples : {&trace_.link, &trace_.coarse_link}) {
        trace::sort_by(*samples, moment);
        samples->erase(std::ranges::unique(*samples, {}, moment).begin(), samples->end());
    }
    std::vector<trace::Cause> causes;
    for (const auto& [channel, process] : processes_)
        std::ranges::copy(process->causes(), std::back_inserter(causes));
    processes_.clear();
    match_requests(trace_, origins_of_copies);
    drop_work_outside_stretches(trace_);
    trace_.sort();
    trace::adopt_causes(trace_, causes);
    trace::pass_over_copy_wrappers(trace_);
    return std::move(trace_);
}

trace::Trace decode_trace(std::string_view encoded) {
    TraceBuilder builder;
    builder.add_events(0, encoded);
    return std::move(builder).finish();
}

}  // namespace pinscope::events
