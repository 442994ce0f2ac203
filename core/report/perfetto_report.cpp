// A Chrome trace, which Perfetto opens: a track for each thread and stream, and counters for the link.
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/io/native/json_fields.hpp"
#include "core/io/native/overwriting.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

std::string json_text(std::string_view text) {
    return format::dump(nlohmann::json(text));
}

class ChromeTrace {
public:
    /// Each of the trace's processes becomes one here, under a new number, as pids from several hosts can
    /// collide.
    void add(const trace::Trace& trace, const std::string& title, const analysis::Subject* subject) {
        trace_ = &trace;
        origin_ = trace.extent().value_or(trace::Span{}).start;
        if (!trace.ranges.empty()) origin_ = std::min(origin_, trace.ranges.front().span.start);
        name_tracks(title);
        std::vector<std::string> names;
        names.reserve(trace.texts.size());
        for (const auto& text : trace.texts)
            names.push_back(json_text(text.starts_with("_Z") ? short_function_name(text) : text));
        const auto name = [&](trace::TextId id) { return id ? std::string_view(names[id.index]) : "\"\""; };

        for (const auto& range : trace.ranges)
            slice(name(range.name), "range", track_of(range.thread, true), range.span, "");
        for (const auto& call : trace.calls) {
            slice(name(call.name), "call", track_of(call.thread, false), call.span,
                  call.error ? fmt::format(R"("error":{})", name(call.error)) : "");
        }
        for (const auto& launch : trace.launches) {
            slice(name(launch.name), "kernel", track_of(launch.stream), launch.span,
                  trace.was_given_host_memory(launch.origin) ? R"("given_host_memory":true)" : "");
        }
        for (const auto& fill : trace.memsets)
            slice("\"memset\"", "memset", track_of(fill.stream), fill.span,
                  fmt::format(R"("bytes":{})", fill.bytes.count));
        for (std::size_t row = 0; row < trace.copies.size(); ++row)
            add_copy(trace.copies[row],
                     subject != nullptr ? subject->copies[row].site : trace::Id<trace::Site>{});
        for (const auto& sample : trace.link) {
            event(
                R"("ph":"C","name":"PCIe GB/s, GPU {}","pid":{},"ts":{},"args":{{"to device":{:.4g},"to host":{:.4g}}})",
                sample.device, first_pid_, time(std::max(sample.span.start - origin_, Nanos::zero())),
                gb_per_s(sample.to_device, sample.span.duration()).value_or(0),
                gb_per_s(sample.to_host, sample.span.duration()).value_or(0));
        }
        first_pid_ += trace.processes.size();
    }

    std::string finish() && {
        return std::string(format::own_perfetto_start) + std::move(events_) + "\n]}\n";
    }

private:
    struct Track {
        std::size_t pid;
        std::size_t tid;
    };

    static std::string time(Nanos time) {
        return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
    }

    template <class... Values>
    void event(fmt::format_string<Values...> fields, Values&&... values) {
        events_ += events_.empty() ? "\n{" : ",\n{";
        fmt::format_to(std::back_inserter(events_), fields, std::forward<Values>(values)...);
        events_ += '}';
    }

    // Ranges need not nest with calls, so they have a track beside their thread's.
    [[nodiscard]] Track track_of(trace::Id<trace::Thread> thread, bool for_ranges) const {
        return {first_pid_ + trace_->threads[thread].process.index,
                1000 + 2 * std::size_t{thread.index} + (for_ranges ? 1 : 0)};
    }
    [[nodiscard]] Track track_of(trace::Id<trace::Stream> stream) const {
        return {first_pid_ + trace_->streams[stream].process.index,
                1000 + 2 * trace_->threads.size() + stream.index};
    }

    void name_tracks(const std::string& title) {
        const auto name = [&](const char* what, Track track, const std::string& text) {
            event(R"("ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}})", what, track.pid,
                  track.tid, json_text(text));
        };
        for (const auto& process : trace_->processes) {
            name("process", {first_pid_ + trace_->processes.id_of(process).index, 0},
                 process.pid != 0 ? title + process.label() : title);
        }
        for (const auto& thread : trace_->threads) {
            name("thread", track_of(trace_->threads.id_of(thread), false),
                 fmt::format("thread {}", thread.number));
            if (!trace_->ranges.empty())
                name("thread", track_of(trace_->threads.id_of(thread), true),
                     fmt::format("ranges of thread {}", thread.number));
        }
        for (const auto& stream : trace_->streams)
            name("thread", track_of(trace_->streams.id_of(stream)),
                 fmt::format("GPU {} stream {}", stream.device, stream.number));
    }

    void slice(std::string_view name, const char* category, Track track, trace::Span span,
               std::string_view arguments) {
        event(R"("ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}})", name,
              category, track.pid, track.tid, time(span.start - origin_), time(span.duration()), arguments);
    }

    void add_copy(const trace::Copy& copy, trace::Id<trace::Site> site) {
        const Track track = track_of(copy.stream);
        slice(
            fmt::format("\"{} {}\"", trace::name(copy.direction), trace::name(copy.host_kind)), "copy", track,
            copy.span,
            fmt::format(R"("bytes":{},"line":{})", copy.is_sized ? std::to_string(copy.bytes.count) : "null",
                        site ? json_text(trace_->code.sites[site].label()) : "null"));
        const auto* call = trace_->calls.find(copy.call);
        if (call == nullptr) return;
        const Track caller = track_of(call->thread, false);
        event(R"("ph":"s","name":"copy","cat":"copy","id":{},"pid":{},"tid":{},"ts":{})", ++flows_,
              caller.pid, caller.tid, time(call->span.start - origin_));
        event(R"("ph":"f","bp":"e","name":"copy","cat":"copy","id":{},"pid":{},"tid":{},"ts":{})", flows_,
              track.pid, track.tid, time(copy.span.start - origin_));
    }

    const trace::Trace* trace_ = nullptr;
    Nanos origin_{};
    std::size_t first_pid_ = 1;
    std::size_t flows_ = 0;
    std::string events_;
};

}  // namespace

std::string as_perfetto(const std::vector<std::pair<std::string, const analysis::Analysis*>>& analyses) {
    ChromeTrace chrome;
    for (const auto& [prefix, analysis] : analyses) {
        if (analysis->recording)
            chrome.add(analysis->recording->trace(), prefix, analysis->recording->subject.get());
        for (const auto& lab : analysis->labs) {
            for (const auto& row : lab.rows) {
                if (row.point.traced)
                    chrome.add(row.point.traced->trace, prefix + row.point.asked.label(), nullptr);
            }
        }
    }
    return std::move(chrome).finish();
}

}  // namespace pinscope::report
