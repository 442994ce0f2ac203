#include "core/analysis/timeline/sketch.hpp"

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

/// A page shows no finer a part of a sketch than one in so many.
constexpr int sketch_pixels = 1200;
/// Nor a label on less than this.
constexpr int labelled_part = 20;

class Sketcher {
public:
    Sketcher(const RecordingAnalysis& recording, trace::Span span, std::optional<std::size_t> step)
        : recording_(&recording), trace_(&recording.trace()), span_(span), sketch_{step, span.duration()} {}

    Sketch draw() && {
        const auto& all = recording_->subject->work;
        const auto busiest = std::ranges::max_element(
            all, {}, [&](const ProcessWork& it) { return it.ending_in(span_).size(); });
        add_work(*busiest);
        add_calls(*busiest);
        for (auto& [lane, bars] : sketch_.lanes) std::ranges::stable_sort(bars, {}, &Sketch::Bar::role);
        return std::move(sketch_);
    }

private:
    void add(Sketch::Lane lane, Role role, trace::Span span, const auto& label) {
        if (span.end < span_.start || span.start >= span_.end) return;
        span = {std::max(span.start, span_.start) - span_.start, std::min(span.end, span_.end) - span_.start};
        auto& bars = sketch_.lanes[lane];
        const bool is_wide = labelled_part * span.duration() > sketch_.length;
        const auto [last, is_first] = last_.try_emplace({lane, role}, bars.size());
        if (Sketch::Bar* near = is_first ? nullptr : &bars[last->second];
            near != nullptr && !is_wide && near->label.empty() && span.start >= near->span.start &&
            sketch_pixels * (span.start - near->span.end) < sketch_.length) {
            near->span.end = std::max(near->span.end, span.end);
            return;
        }
        last->second = bars.size();
        bars.push_back({span, role, is_wide ? std::string(label()) : ""});
    }

    void add_work(const ProcessWork& work) {
        for (const DeviceOp& op : work.ending_in({span_.start, span_.end + span_.duration()})) {
            if (op.kind == DeviceOp::Kind::kernel) {
                const trace::Launch& launch = trace_->launches[op.row];
                add(Sketch::Lane::kernels, role_of(*trace_, launch), op.span,
                    [&] { return short_function_name(std::string(trace_->text(launch.name))); });
            } else if (op.kind == DeviceOp::Kind::copy && crosses_link(trace_->copies[op.row])) {
                const trace::Copy& copy = trace_->copies[op.row];
                copying_[copy.call] = role_of(copy.host_kind);
                add(copy.direction == trace::Direction::h2d ? Sketch::Lane::uploads : Sketch::Lane::downloads,
                    role_of(copy.host_kind), op.span, [&] {
                        return (copy.is_sized ? format_bytes(copy.bytes) + ' ' : "") +
                               std::string(trace::name(copy.host_kind));
                    });
            } else {
                add(Sketch::Lane::kernels, Role::on_gpu, op.span, [] { return "copy or fill on the GPU"; });
            }
        }
    }

    void add_calls(const ProcessWork& work) {
        const auto start = [&](trace::Id<trace::Call> call) { return trace_->calls[call].span.start; };
        std::map<trace::Id<trace::Thread>, std::size_t> calls_by_thread;
        for (auto id = std::ranges::lower_bound(work.calls, span_.start - span_.duration(), {}, start);
             id != work.calls.end() && start(*id) < span_.end; ++id) {
            const trace::Call& call = trace_->calls[*id];
            const auto copying = copying_.find(*id);
            add(Sketch::Lane::calls, copying != copying_.end() ? copying->second : role_of(call), call.span,
                [&] { return trace_->text(call.name); });
            ++calls_by_thread[recording_->activity->with_lines(call.thread)];
        }
        if (calls_by_thread.empty()) return;
        const auto thread =
            std::ranges::max_element(calls_by_thread, {}, [](const auto& it) { return it.second; })->first;
        for (const HostRun& run : host_runs(trace_->code, *recording_->activity, thread, span_))
            add(Sketch::Lane::host, run.role, run.span, [&] { return label_of(trace_->code, run); });
        for (const Activity& it : recording_->activity->within(thread, span_)) {
            if (it.range)
                add(Sketch::Lane::host, Role::range, it.span, [&] { return trace_->text(it.range); });
        }
        for (const Staging& staging : recording_->staging) {
            if (staging.span.duration() > Nanos::zero() &&
                trace_->threads[staging.thread].process == trace_->threads[thread].process)
                add(Sketch::Lane::host, Role::pageable, staging.span, [&] {
                    return recording_->staging_is_inferred() ? "hidden CPU copy (inferred)"
                                                             : "hidden CPU copy";
                });
        }
    }

    const RecordingAnalysis* recording_;
    const trace::Trace* trace_;
    trace::Span span_;
    Sketch sketch_;
    std::map<std::pair<Sketch::Lane, Role>, std::size_t> last_;
    std::map<trace::Id<trace::Call>, Role> copying_;
};

Sketch sketch_of(const RecordingAnalysis& recording, const Step& step) {
    const Steps& steps = *recording.steps;
    Sketch sketch = Sketcher(recording, step.span,
                             steps.first_number + static_cast<std::size_t>(&step - steps.all.data()))
                        .draw();
    sketch.transfers_ahead = transfers_ahead_of(recording.trace(), step);
    return sketch;
}

}  // namespace

std::optional<Sketch> typical_sketch(const RecordingAnalysis& recording) {
    if (recording.steps) {
        const Nanos median = recording.steps->median();
        const auto steady = recording.steps->steady();
        const Step& step = *std::ranges::min_element(
            steady, {}, [&](const Step& it) { return std::chrono::abs(it.span.duration() - median); });
        return step.span.duration() > Nanos::zero() ? std::optional(sketch_of(recording, step))
                                                    : std::nullopt;
    }
    if (!recording.budget || recording.budget->path->runs.empty()) return std::nullopt;
    const auto& runs = recording.budget->path->runs;
    return Sketcher(recording, {runs.front().span.start, runs.back().span.end}, std::nullopt).draw();
}

std::optional<Sketch> slowest_sketch(const RecordingAnalysis& recording) {
    if (!recording.budget || recording.budget->slow_steps.empty()) return std::nullopt;
    const std::size_t number = std::ranges::max(recording.budget->slow_steps, {}, &SlowStep::time).number;
    return sketch_of(recording, recording.steps->all.at(number - recording.steps->first_number));
}

}  // namespace pinscope::analysis
