#include "core/events/trace_builder.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/events/decoder.hpp"

namespace pinscope::events {
namespace {

using trace::Id;

/// Turns a process's own numbers into rows of the trace, making a row when a number is first met.
template <class Row>
class Numbering {
public:
    explicit Numbering(trace::Table<Row>& table) : table_(&table) {}

    Id<Row> row_for(std::uint64_t number, const Row& fresh) {
        auto [entry, is_new] = rows_.try_emplace(number);
        if (is_new) entry->second = table_->add(fresh);
        return entry->second;
    }
    Id<Row> row_or_none(std::uint32_t number, const Row& fresh = {}) {
        return number == 0 ? Id<Row>{} : row_for(number, fresh);
    }

private:
    trace::Table<Row>* table_;
    std::unordered_map<std::uint64_t, Id<Row>> rows_;
};

/// Rows that wait for the call with their correlation, which may arrive before or after them.
class Awaiting {
public:
    void add(Correlation correlation, std::size_t row) {
        if (correlation != Correlation::none)
            rows_.emplace_back(correlation, static_cast<std::uint32_t>(row));
    }

    /// Calls `link(row, other's row)` for each row with a match; of several matches, the last.
    void join(Awaiting& others, auto link) {
        sort();
        others.sort();
        auto next = others.rows_.begin();
        for (const auto& [correlation, row] : rows_) {
            while (next != others.rows_.end() && next->first <= correlation) ++next;
            if (next != others.rows_.begin() && (next - 1)->first == correlation)
                link(row, (next - 1)->second);
        }
    }

private:
    void sort() {
        if (!std::ranges::is_sorted(rows_)) std::ranges::stable_sort(rows_);
    }

    std::vector<std::pair<Correlation, std::uint32_t>> rows_;
};

void sort_by_start(auto& rows) {
    const auto start = [](const auto& row) { return row.span.start; };
    if (!std::ranges::is_sorted(rows, {}, start)) std::ranges::stable_sort(rows, {}, start);
}

/// A call can ask for many copies. Each copy takes the next of its call's requests that has its size.
void match_requests(trace::Trace& trace) {
    std::vector<Id<trace::CopyRequest>> first(trace.calls.size());
    for (const auto& request : trace.requests) {
        if (request.call && !first[request.call.index])
            first[request.call.index] = trace.requests.id_of(request);
    }
    for (auto& copy : trace.copies) {
        if (!copy.call) continue;
        auto& next = first[copy.call.index];
        if (!next || next.index >= trace.requests.size()) continue;
        const auto& request = trace.requests[next];
        if (request.call != copy.call || request.bytes != copy.bytes) continue;
        copy.request = next;
        ++next.index;
    }
}

}  // namespace

class TraceBuilder::ProcessEvents {
public:
    ProcessEvents(trace::Trace& trace, Id<trace::Process> process)
        : trace_(&trace),
          process_(process),
          texts_(trace.texts),
          threads_(trace.threads),
          streams_(trace.streams),
          blocks_(trace.blocks) {}

    void operator()(const Text& event) { trace_->texts[texts_.row_for(event.number, {})] = event.text; }

    void operator()(const Call& event) {
        calls_.add(event.correlation, trace_->calls.size());
        trace_->calls.add(
            {.span = event.span,
             .name = texts_.row_or_none(event.name),
             .error = texts_.row_or_none(event.error),
             .thread = threads_.row_for(event.thread, {.process = process_, .number = event.thread}),
             .kind = event.kind});
    }

    void operator()(const CopyRequest& event) {
        requests_.add(event.correlation, trace_->requests.size());
        trace_->requests.add({.block = block(event.block),
                              .source = event.source,
                              .destination = event.destination,
                              .bytes = event.bytes});
    }

    void operator()(const Copy& event) {
        copies_.add(event.work.correlation, trace_->copies.size());
        trace_->copies.push_back({.span = event.work.span,
                                  .bytes = event.bytes,
                                  .stream = stream(event.work),
                                  .direction = event.direction,
                                  .host_kind = event.host_kind});
    }

    void operator()(const Kernel& event) {
        launches_.add(event.work.correlation, trace_->launches.size());
        trace_->launches.push_back(
            {.span = event.work.span, .name = texts_.row_or_none(event.name), .stream = stream(event.work)});
    }

    void operator()(const BlockPinned& event) {
        const auto id = blocks_.row_for(event.block, {});
        pinnings_.add(event.correlation, id.index);
        trace_->blocks[id] = {.address = event.address,
                              .bytes = event.bytes,
                              .flavour = event.flavour,
                              .flags = event.flags,
                              .process = process_};
    }

    void operator()(const BlockReleased& event) {
        if (const auto id = block(event.block)) releases_.add(event.correlation, id.index);
    }

    void operator()(const HostPointer& event) {
        pointers_.add(event.correlation, trace_->host_pointers.size());
        trace_->host_pointers.push_back(
            {.block = block(event.block), .address = event.address, .route = event.route});
    }

    void operator()(const LinkSample& event) { trace_->link.push_back(event.sample); }
    void operator()(const Loss& event) { trace_->lost_records += event.records; }

    void link_calls() {
        using Row = std::uint32_t;
        trace::Trace& trace = *trace_;
        requests_.join(calls_, [&](Row row, Row call) { trace.requests[{row}].call = {call}; });
        copies_.join(calls_, [&](Row row, Row call) { trace.copies[row].call = {call}; });
        launches_.join(calls_, [&](Row row, Row call) { trace.launches[row].call = {call}; });
        pointers_.join(calls_, [&](Row row, Row call) { trace.host_pointers[row].call = {call}; });
        pinnings_.join(calls_, [&](Row row, Row call) { trace.blocks[{row}].pinned_by = {call}; });
        releases_.join(calls_, [&](Row row, Row call) { trace.blocks[{row}].released_by = {call}; });
    }

private:
    Id<trace::HostBlock> block(std::uint32_t number) {
        return blocks_.row_or_none(number, {.process = process_});
    }

    Id<trace::Stream> stream(const DeviceWork& work) {
        return streams_.row_for((std::uint64_t{work.device} << 32U) | work.stream,
                                {.process = process_, .device = work.device, .number = work.stream});
    }

    trace::Trace* trace_;
    Id<trace::Process> process_;
    Numbering<std::string> texts_;
    Numbering<trace::Thread> threads_;
    Numbering<trace::Stream> streams_;
    Numbering<trace::HostBlock> blocks_;
    Awaiting calls_, requests_, copies_, launches_, pointers_, pinnings_, releases_;
};

TraceBuilder::TraceBuilder() = default;
TraceBuilder::~TraceBuilder() = default;

Id<trace::Process> TraceBuilder::add_process(trace::Process process) {
    const auto id = trace_.processes.add(std::move(process));
    processes_.push_back(std::make_unique<ProcessEvents>(trace_, id));
    return id;
}

void TraceBuilder::add_events(Id<trace::Process> process, std::string_view encoded) {
    Decoder::each(encoded, *processes_.at(process.index));
}

trace::Trace TraceBuilder::finish() && {
    for (const auto& process : processes_) process->link_calls();
    processes_.clear();
    sort_by_start(trace_.copies);
    sort_by_start(trace_.launches);
    sort_by_start(trace_.link);
    std::ranges::stable_sort(trace_.host_pointers, {}, &trace::HostPointer::call);
    match_requests(trace_);
    return std::move(trace_);
}

trace::Trace decode_trace(std::string_view encoded) {
    TraceBuilder builder;
    builder.add_events(builder.add_process({}), encoded);
    return std::move(builder).finish();
}

}  // namespace pinscope::events
