#include "core/analysis/totals.hpp"

#include <algorithm>

#include "core/analysis/timeline/indexes.hpp"

namespace pinscope::analysis {
namespace {

/// The bytes in the link samples that a launch touches. Each sample is given out once, as launches come in
/// order.
class LinkShare {
public:
    explicit LinkShare(const trace::Trace& trace) : trace_(&trace), taken_(trace.link.size()) {
        for (const auto& sample : trace.link) longest_ = std::max(longest_, sample.span.duration());
        for (const auto& copy : trace.copies) {
            if (copy.host_kind != trace::HostKind::none) copies_.add(copy.span);
        }
        copies_.finish_unfolded();
    }

    /// Unknown without samples, and when a copy was on the link too: the counters cannot tell the two apart.
    std::optional<Bytes> take(const trace::Launch& launch) {
        const auto& link = trace_->link;
        const auto gpu = trace_->streams[launch.stream].gpu;
        const auto start = [](const trace::LinkSample& sample) { return sample.span.start; };
        std::optional<Bytes> total;
        for (auto sample = std::ranges::lower_bound(link, launch.span.start - longest_, {}, start);
             sample != link.end() && sample->span.start < launch.span.end; ++sample) {
            if (sample->gpu != gpu || sample->span.end <= launch.span.start) continue;
            if (copies_.overlaps(sample->span)) return std::nullopt;
            auto taken = taken_[static_cast<std::size_t>(sample - link.begin())];
            total = total.value_or(0_B) + (taken ? 0_B : sample->to_device + sample->to_host);
            taken = true;
        }
        return total;
    }

private:
    const trace::Trace* trace_;
    std::vector<bool> taken_;
    Nanos longest_{};
    SpanIndex copies_;
};

}  // namespace

void Totals::add(trace::Direction direction, trace::HostKind kind, std::optional<Bytes> bytes,
                 std::optional<Nanos> duration) {
    const TransferRow empty{.direction = direction, .host_kind = kind, .bytes = 0_B};
    TransferRow& row = rows_.try_emplace({direction, kind}, empty).first->second;
    ++row.count;
    row.bytes = row.bytes && bytes ? std::optional(*row.bytes + *bytes) : std::nullopt;
    row.duration += duration.value_or(Nanos::zero());
    row.is_timed = row.is_timed && duration;
}

void Totals::share_out(const trace::Trace& trace, std::optional<trace::Span> within, const auto& totals_of) {
    for (const auto& copy : trace::starting_in(trace.copies, within)) {
        totals_of(copy.stream)
            .add(copy.direction, copy.host_kind, copy.is_sized ? std::optional(copy.bytes) : std::nullopt,
                 trace.times_copies ? std::optional(copy.span.duration()) : std::nullopt);
    }
    std::optional<LinkShare> link;
    for (const auto& launch : trace::starting_in(trace.launches, within)) {
        Totals& totals = totals_of(launch.stream);
        ++totals.kernel_count_;
        if (!trace.was_given_host_memory(launch.origin)) continue;
        if (!link) link.emplace(trace);
        totals.add(trace::Direction::unknown, trace::HostKind::mapped, link->take(launch),
                   launch.span.duration());
    }
}

void Totals::add(const trace::Trace& trace, std::optional<trace::Span> within) {
    lost_records_ += trace.lost_records;
    share_out(trace, within, [this](trace::Id<trace::Stream> /*stream*/) -> Totals& { return *this; });
}

std::vector<Totals> Totals::by_process(const trace::Trace& trace) {
    std::vector<Totals> all(trace.processes.size());
    share_out(trace, std::nullopt, [&](trace::Id<trace::Stream> stream) -> Totals& {
        return all[trace.streams[stream].process.index];
    });
    return all;
}

std::vector<TransferRow> Totals::by_kind() const {
    Totals merged;
    for (const auto& [key, row] : rows_) {
        if (row.host_kind == trace::HostKind::none || row.direction == trace::Direction::h2h) continue;
        merged.add(trace::Direction::unknown, row.host_kind, row.bytes,
                   row.is_timed ? std::optional(row.duration) : std::nullopt);
        merged.rows_[{trace::Direction::unknown, row.host_kind}].count += row.count - 1;
    }
    return merged.transfers();
}

std::vector<TransferRow> Totals::transfers() const {
    std::vector<TransferRow> all;
    all.reserve(rows_.size());
    for (const auto& [key, row] : rows_) all.push_back(row);
    return all;
}

}  // namespace pinscope::analysis
