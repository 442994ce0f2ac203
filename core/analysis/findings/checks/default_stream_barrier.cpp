#include <set>
#include <utility>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

using Streams = std::set<trace::Id<trace::Stream>>;

/// Fewer may be a program setting up.
constexpr std::size_t fewest_barriers = 3;
/// A kernel keeps the GPU's arithmetic busy well before it fills its seats, so it counts as this much larger.
constexpr double crowding = 2;
/// Beside a kernel that takes more of the GPU, another would gain little.
constexpr double largest_small_kernel = 0.25;

/// For each transfer on the legacy stream, the streams whose work it is taken to belong to: for an upload,
/// those that its thread launches into next, and for a download, those that it launched into last.
class HomeStreams {
public:
    explicit HomeStreams(const FindingContext& context)
        : context_(&context), threads_(context.trace.threads.size()) {
        for (const Task& task : context.schedule.graph.tasks) {
            if (!task.is_device_work() || !task.call) continue;
            const auto stream = stream_of(context.trace, task);
            const auto kind = context.trace.streams[stream].kind;
            ThreadState& thread = threads_[context.trace.calls[task.call].thread.index];
            if (task.kind == Task::Kind::kernel && kind == trace::StreamKind::blocking)
                add_kernel(thread, stream);
            if (task.kind == Task::Kind::copy && kind == trace::StreamKind::legacy)
                add_copy(thread, task.row);
        }
        std::erase_if(homes_, [](const auto& home) { return home.second.empty(); });
    }

    /// Null for any other task.
    [[nodiscard]] const Streams* of(const Task& task) const {
        const auto home = task.kind == Task::Kind::copy ? homes_.find(task.row) : homes_.end();
        return home != homes_.end() ? &home->second : nullptr;
    }
    [[nodiscard]] const std::map<std::uint32_t, Streams>& all() const { return homes_; }

private:
    struct ThreadState {
        Streams launched_into;               ///< In its last run of launches.
        std::vector<std::uint32_t> uploads;  ///< In its last run of copies.
        std::map<trace::Address, std::uint32_t> downloads;
        bool is_copying = false;
    };

    void add_kernel(ThreadState& thread, trace::Id<trace::Stream> stream) {
        if (std::exchange(thread.is_copying, false)) thread.launched_into.clear();
        if (!thread.launched_into.insert(stream).second) return;
        for (const std::uint32_t row : thread.uploads) homes_[row].insert(stream);
    }

    void add_copy(ThreadState& thread, std::uint32_t row) {
        const trace::Copy& copy = context_->trace.copies[row];
        if (!crosses_link(copy) || !context_->is_open(row)) return;
        if (!std::exchange(thread.is_copying, true)) {
            thread.uploads.clear();
            thread.downloads.clear();
        }
        const trace::Address address = context_->subject.copies[row].host_address;
        if (copy.direction == trace::Direction::d2h) {
            homes_[thread.downloads[address] = row] = thread.launched_into;
        } else if (const auto download = thread.downloads.extract(address)) {
            homes_.erase(download.mapped());  // One stream's result feeds the next, which must wait.
        } else {
            thread.uploads.push_back(row);
        }
    }

    const FindingContext* context_;
    std::vector<ThreadState> threads_;
    std::map<std::uint32_t, Streams> homes_;
};

/// Whether an edge would go if each transfer were in its home streams.
bool is_needless(const FindingContext& context, const HomeStreams& homes, const Edge& edge, const Task& to) {
    const auto& graph = context.schedule.graph;
    const Task& from = graph[graph.last_of(edge.from)];
    const Streams* earlier = homes.of(from);
    const Streams* later = homes.of(to);
    if (earlier != nullptr && later != nullptr)
        return edge.kind == Edge::Kind::stream &&
               std::ranges::find_first_of(*earlier, *later) == earlier->end();
    const Streams* home = earlier != nullptr ? earlier : later;
    const Task& other = earlier != nullptr ? to : from;
    return edge.kind == Edge::Kind::default_stream && home != nullptr && other.is_device_work() &&
           !home->contains(stream_of(context.trace, other));
}

/// Lets the kernels of these streams share the GPU. Returns their time, and that of the small ones.
std::pair<Nanos, Nanos> let_kernels_overlap(const trace::Trace& trace, const Streams& streams,
                                            trace::Span span, Edits& edits) {
    Nanos all{};
    Nanos small{};
    for (const trace::Launch& launch : trace::starting_in(trace.launches, std::optional(span))) {
        if (!streams.contains(launch.stream)) continue;
        const Nanos time = launch.span.duration();
        const double share = trace.gpu_share_of(launch).value_or(1);
        all += time;
        if (share > largest_small_kernel) continue;
        small += time;
        edits.kernels.push_back(
            {.launch = static_cast<std::uint32_t>(&launch - trace.launches.data()),
             .time = time,
             .engine_time = std::chrono::duration_cast<Nanos>(time * (crowding * share))});
    }
    return {all, small};
}

/// Drops the needless edges, and returns the transfers that have one.
std::set<std::uint32_t> drop_barriers(const FindingContext& context, const HomeStreams& homes, Edits& edits) {
    const auto& graph = context.schedule.graph;
    std::set<std::uint32_t> barriers;
    for (TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
        if (!graph[id].is_device_work()) continue;
        for (const Edge& edge : graph.edges_into(id)) {
            if (!is_needless(context, homes, edge, graph[id])) continue;
            edits.dropped_edges.push_back(static_cast<std::uint32_t>(&edge - graph.edges.data()));
            for (const Task* end : {&graph[id], &graph[graph.last_of(edge.from)]}) {
                if (homes.of(*end) != nullptr) barriers.insert(end->row);
            }
        }
    }
    return barriers;
}

void find_default_stream_barrier(FindingContext& context) {
    const auto& trace = context.trace;
    if (std::ranges::count(trace.streams, trace::StreamKind::blocking, &trace::Stream::kind) < 2) return;
    const HomeStreams homes(context);
    Edits edits;
    const auto barriers = drop_barriers(context, homes, edits);
    if (barriers.size() < fewest_barriers) return;

    // The transfers between them must move too, or they would be the barriers.
    std::set<trace::Id<trace::Process>> processes;
    for (const std::uint32_t row : barriers) processes.insert(context.subject.copies[row].process);
    const trace::Span between{trace.copies[*barriers.begin()].span.start,
                              trace.copies[*barriers.rbegin()].span.end};
    CopyGroup group{.site = context.main_site({barriers.begin(), barriers.end()})};
    Streams streams;
    for (const auto& [row, home] : homes.all()) {
        if (row < *barriers.begin() || row > *barriers.rbegin() ||
            !processes.contains(context.subject.copies[row].process))
            continue;
        const trace::Copy& copy = trace.copies[row];
        const bool is_staged = copy.host_kind == trace::HostKind::pageable && copy.bytes > tiny_copy;
        group.rows.push_back(row);
        streams.insert(home.begin(), home.end());
        // The fix pins what it has to, but is promised only the kernels' concurrency.
        edits.copies.push_back({.copy = row,
                                .device_time = std::max(copy.span.duration(), Nanos(1)),
                                .call_time = is_staged
                                                 ? copy.span.duration()
                                                 : context.subject.costs.pinned_copy(copy.direction, 1_B)});
    }
    const auto [in_kernels, in_small_kernels] = let_kernels_overlap(trace, streams, between, edits);
    if (streams.size() < 2 || 2 * in_small_kernels <= in_kernels) return;

    const GroupSums sum = context.sums(group);
    std::vector<trace::Id<trace::Site>> lines;
    for (const CopyGroup& line : context.by_site(group.rows)) lines.push_back(line.site);
    Candidate candidate = context.candidate("default-stream-barrier", std::move(group));
    candidate.edits = std::move(edits);
    candidate.limit = UnseenLimit::concurrency;
    candidate.finding.summary = {"streams-wait-for-copies",
                                 {{"copies", sum.copies}, {"streams", streams.size()}}};
    candidate.finding.evidence = {
        {"legacy-stream-orders-all", {{"lines", lines}}},
        {"kernels-leave-room", {{"time", in_small_kernels}, {"largest_share", Share{largest_small_kernel}}}},
        {"streams-may-depend"}};
    context.estimate_savings({std::move(candidate)});
}

}  // namespace

Descriptor default_stream_barrier() {
    return {.name = "default-stream-barrier",
            .stage = Stage::free_streams,
            .find = find_default_stream_barrier,
            .needs = {Capability::kernels, Capability::ordering, Capability::kernel_shapes,
                      need::undisturbed_times},
            .lesson = "early-return"};
}

}  // namespace pinscope::analysis::check
