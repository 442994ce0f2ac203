#include "tests/support/simulated.hpp"

#include <deque>

#include "core/base/error.hpp"
#include "tests/support/lab_samples.hpp"
#include "tests/support/schedule_notation.hpp"

namespace pinscope::test {
namespace {

using namespace std::chrono_literals;
using trace::CallKind;
using trace::Id;

constexpr Nanos call_time = 4us;
constexpr Nanos until_start = 6us;
constexpr Nanos until_return = 2us;
constexpr Nanos thread_wakes = 30us;

Nanos time_in(const std::string& word) {
    return word.ends_with("us") ? std::stoi(word) * 1us : parse_duration(word);
}

/// Does one thing at a time, in the first gap that is long enough.
class Unit {
public:
    trace::Span book(Nanos from, Nanos time) {
        auto next = booked_.upper_bound(from);
        for (; next != booked_.end() && next->second < from + time; ++next)
            from = std::max(from, next->first);
        booked_[from + time] = from;
        return {from, from + time};
    }

private:
    std::map<Nanos, Nanos> booked_;  ///< Starts, by end.
};

class Simulator {
public:
    Simulator(std::string_view schedule, const analysis::CostModel& costs) : costs_(&costs) {
        for (ThreadPlan& plan : parse_schedule(schedule)) {
            const Action& heading = plan.heading;
            auto& process = processes_[heading.number("process")];
            if (!process)
                process = trace_.processes.add({.pid = heading.number("process") + 1, .has_ended = true});
            if (heading.settings.contains("rank")) trace_.processes[process].rank = heading.number("rank");
            const Nanos start =
                heading.settings.contains("start") ? time_in(heading.settings.at("start")) : 0ns;
            threads_.push_back(
                {.id = trace_.threads.add({process, static_cast<std::uint32_t>(threads_.size())}),
                 .gpu = heading.number("gpu"),
                 .now = 1s + start,
                 .actions = {plan.actions.begin(), plan.actions.end()}});
        }
    }

    trace::Trace run() && {
        while (true) {
            Thread* next = nullptr;
            for (Thread& thread : threads_) {
                if (thread.actions.empty() || (thread.actions.front().has("take") &&
                                               posts_[thread.actions.front().words.at(1)].empty()))
                    continue;
                if (next == nullptr || thread.now < next->now) next = &thread;
            }
            if (next == nullptr) break;
            thread_ = next;
            action_ = next->actions.front();
            next->actions.pop_front();
            act();
        }
        trace_.sort();
        return std::move(trace_);
    }

private:
    struct Thread {
        Id<trace::Thread> id;
        std::uint32_t gpu = 0;
        Nanos now{};
        std::deque<Action> actions;
        std::vector<trace::Range> open_ranges{};
        std::deque<Nanos> batches{};  ///< When those that were asked for are ready.
    };

    void act() {
        const auto& words = action_.words;
        const std::map<std::string_view, std::function<void()>> verbs{
            {"up", [&] { copy(trace::Direction::h2d); }},
            {"down", [&] { copy(trace::Direction::d2h); }},
            {"kernel",
             [&] {
                 launch(CallKind::launch, 1, time_in(words.at(1)), words.size() > 2 ? words[2] : "work");
             }},
            {"graph",
             [&] { launch(CallKind::graph_launch, std::stoi(words.at(1)), time_in(words.at(2)), "node"); }},
            {"callback", [&] { target(call(CallKind::host_callback, "cuLaunchHostFunc"), stream()); }},
            {"sync", [&] { synchronise(); }},
            {"record", [&] { record(); }},
            {"wait", [&] { wait_in_stream(); }},
            {"await",
             [&] {
                 target(wait("cuEventSynchronize", events_[words.at(1)].second), {},
                        events_[words.at(1)].first);
             }},
            {"work", [&] { spend(time_in(words.at(1)), {}); }},
            {"sleep",
             [&] { spend(time_in(words.at(1)), {{.function = "clock_nanosleep", .module = "libc.so.6"}}); }},
            {"post", [&] { posts_[words.at(1)].push_back(thread_->now); }},
            {"take", [&] { take(posts_[words.at(1)]); }},
            {"fetch", [&] { fetch(time_in(words.at(1))); }},
            {"load", [&] { load(time_in(words.at(1))); }},
            {"begin", [&] { begin_range(words.at(1)); }},
            {"end", [&] { end_range(); }}};
        if (!verbs.contains(words.at(0))) throw Error("the schedule has an unknown action: " + words[0]);
        verbs.at(words[0])();
    }

    trace::TextId text(const std::string& words) {
        auto& id = texts_[words];
        return id = id ? id : trace_.texts.add(words);
    }

    Id<trace::Stack> stack(std::vector<trace::Frame> inner = {}) {
        auto& id = stacks_[{action_.line, inner.size()}];
        if (id) return id;
        inner.push_back(
            {.function = "step", .file = "schedule.py", .line = action_.line, .owner = trace::Owner::user});
        std::vector<Id<trace::Frame>> frames;
        frames.reserve(inner.size());
        for (trace::Frame& frame : inner) frames.push_back(trace_.code.frames.add(std::move(frame)));
        return id = trace_.code.stacks.add(trace_.code.make_stack(frames));
    }

    Id<trace::Stream> stream() {
        const auto process = trace_.threads[thread_->id].process;
        auto& id = streams_[{process.index, thread_->gpu, action_.number("on")}];
        while (trace_.gpus.size() <= thread_->gpu) trace_.gpus.add({});
        return id = id ? id
                       : trace_.streams.add({process,
                                             thread_->gpu,
                                             action_.number("on"),
                                             {thread_->gpu},
                                             thread_->gpu + 1,
                                             trace::StreamKind::non_blocking});
    }

    Id<trace::Call> call(CallKind kind, const std::string& name, Nanos until = {}) {
        const trace::Span span{thread_->now, std::max(thread_->now + call_time, until)};
        thread_->now = span.end + 1us;
        return trace_.calls.add(
            {.span = span, .name = text(name), .thread = thread_->id, .stack = stack(), .kind = kind});
    }

    Id<trace::Call> wait(const std::string& name, Nanos until) {
        return call(CallKind::wait, name, until + until_return);
    }

    void target(Id<trace::Call> id, Id<trace::Stream> in, Id<trace::Call> event = {},
                std::uint32_t context = 0) {
        trace_.targets.push_back({id, in, event, context});
    }

    [[nodiscard]] Nanos ready_in(Id<trace::Stream> id) {
        return std::max(thread_->now + until_start, tails_[id] + 1us);
    }

    void copy(trace::Direction direction) {
        const Bytes bytes = parse_size(action_.words.at(1));
        const bool is_pageable = action_.has("pageable");
        const auto in = stream();
        trace::Span span = units_[{thread_->gpu, trace::name(direction)}].book(
            ready_in(in), costs_->on_the_link(direction, bytes));
        if (is_pageable) span.end = std::max(span.end, span.start + Nanos(bytes.count / 10));
        tails_[in] = span.end;
        const bool is_async = action_.has("async");
        const auto id =
            call(is_async ? CallKind::async_copy : CallKind::copy, is_async ? "cuMemcpyAsync" : "cuMemcpy",
                 is_async && !is_pageable ? 0ns : span.end + until_return);
        const trace::Address host = (trace::Address{thread_->id.index} << 56U) +
                                    (trace::Address{action_.line} << 44U) +
                                    (uses_[action_.line]++ % action_.number("buffers", 1)) * 2 * bytes.count;
        const bool is_upload = direction == trace::Direction::h2d;
        const auto request = trace_.requests.add({.call = id,
                                                  .source = is_upload ? host : 1,
                                                  .destination = is_upload ? 1 : host,
                                                  .bytes = bytes,
                                                  .reach = bytes});
        trace_.copies.push_back({span, bytes, id, request, in, direction,
                                 is_pageable ? trace::HostKind::pageable : trace::HostKind::pinned});
    }

    void launch(CallKind kind, int count, Nanos time, const std::string& name) {
        const auto in = stream();
        const Id<trace::Call> id{static_cast<std::uint32_t>(trace_.calls.size())};
        for (int node = 0; node < count; ++node) {
            Nanos ready = ready_in(in);
            if (action_.settings.contains("late") && ready > tails_[in] + 10us)
                ready += time_in(action_.settings.at("late"));
            const trace::Span span = units_[{thread_->gpu, "kernels"}].book(ready, time);
            tails_[in] = span.end;
            trace_.launches.push_back({span, text(name), id, id, in});
        }
        call(kind, kind == CallKind::launch ? "cuLaunchKernel" : "cuGraphLaunch");
        if (kind == CallKind::graph_launch) target(id, in);
    }

    void synchronise() {
        if (action_.settings.contains("on"))
            return target(wait("cuStreamSynchronize", tails_[stream()]), stream());
        const trace::Stream own = trace_.streams[stream()];
        Nanos last{};
        for (const auto& [id, tail] : tails_) {
            if (trace_.streams[id].process == own.process && trace_.streams[id].context == own.context)
                last = std::max(last, tail);
        }
        target(wait("cuCtxSynchronize", last), {}, {}, own.context);
    }

    void record() {
        const auto id = call(CallKind::event_record, "cuEventRecord");
        events_[action_.words.at(1)] = {id, tails_[stream()]};
        target(id, stream());
    }

    void wait_in_stream() {
        const auto [recorded, time] = events_[action_.words.at(1)];
        tails_[stream()] = std::max(tails_[stream()], time);
        target(call(CallKind::stream_wait, "cuStreamWaitEvent"), stream(), recorded);
    }

    void spend(Nanos time, std::vector<trace::Frame> inside) {
        // A shorter silence is not sampled.
        if (time >= analysis::shortest_gap)
            trace_.samples.push_back(
                {{thread_->now, thread_->now + time}, thread_->id, stack(std::move(inside))});
        thread_->now += std::max(time, 0ns);
    }

    void take(std::deque<Nanos>& queue) {
        spend(queue.front() + thread_wakes - thread_->now,
              {{.function = "pthread_cond_wait", .module = "libc.so.6"}});
        queue.pop_front();
    }

    void fetch(Nanos each) {
        auto& next = thread_->batches;
        next = {(next.empty() ? thread_->now : next.front()) + each};
        const trace::Frame queue{.function = "get", .file = "queue.py", .line = 1};
        spend(next.front() - thread_->now, {{.function = "sem_wait", .module = "libc.so.6"}, queue});
    }

    /// The workers keep four batches ahead.
    void load(Nanos each) {
        auto& batches = thread_->batches;
        const trace::Frame loader{.function = "_try_get_data",
                                  .file = "torch/utils/data/dataloader.py",
                                  .line = 1,
                                  .owner = trace::Owner::framework};
        while (batches.size() < 4)
            batches.push_back(std::max(thread_->now, batches.empty() ? 0ns : batches.back()) + each);
        spend(batches.front() - thread_->now, {{.function = "poll", .module = "libc.so.6"}, loader});
        spend(analysis::shortest_gap, {loader});
        batches.pop_front();
    }

    void begin_range(const std::string& name) {
        const std::string number = name.ends_with('#') ? std::to_string(uses_[action_.line]++) : "";
        thread_->open_ranges.push_back({{thread_->now, {}}, text(name + number), thread_->id});
    }

    void end_range() {
        trace_.ranges.emplace_back(thread_->open_ranges.back()).span.end = thread_->now;
        thread_->open_ranges.pop_back();
    }

    const analysis::CostModel* costs_;
    trace::Trace trace_;
    std::vector<Thread> threads_;
    Thread* thread_ = nullptr;
    Action action_;
    std::map<std::uint32_t, Id<trace::Process>> processes_;
    std::map<std::string, trace::TextId> texts_;
    std::map<std::pair<std::uint32_t, std::size_t>, Id<trace::Stack>> stacks_;
    std::map<std::array<std::uint32_t, 3>, Id<trace::Stream>> streams_;
    std::map<Id<trace::Stream>, Nanos> tails_;
    std::map<std::pair<std::uint32_t, std::string_view>, Unit> units_;
    std::map<std::string, std::pair<Id<trace::Call>, Nanos>> events_;
    std::map<std::string, std::deque<Nanos>> posts_;
    std::map<std::uint32_t, std::uint64_t> uses_;  ///< By line.
};

}  // namespace

Simulated::Simulated(std::string_view schedule) {
    using enum trace::Capability;
    recording_.calibration = h100_calibration();
    recording_.start.shows =
        trace::Capabilities().add_if(true, {kernels, copy_times, host_addresses, ordering, host_samples});
    recording_.trace =
        std::make_shared<trace::Trace>(Simulator(schedule, analysis::CostModel(recording_)).run());
    recording_.end = {.exit_code = 0, .wall_time = duration()};
}

Simulated Simulated::imported() const {
    auto seen = std::make_shared<trace::Trace>(*recording_.trace);
    seen->samples.clear();
    seen->targets.clear();
    for (trace::Copy& copy : seen->copies) copy.request = {};
    for (trace::Stream& stream : seen->streams)
        stream = {stream.process, stream.device, stream.number, stream.gpu};
    Simulated other = *this;
    other.recording_ = {.format = "nsys", .trace = seen, .calibration = recording_.calibration};
    return other;
}

}  // namespace pinscope::test
