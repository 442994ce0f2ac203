#include "core/analysis/totals.hpp"

#include <algorithm>

namespace pinscope::analysis {
namespace {

/// The bytes in the link samples that a launch touches. Each sample is given out once, as launches come in
/// order.
class LinkShare {
public:
    explicit LinkShare(const trace::Trace& trace) : trace_(&trace), taken_(trace.link.size()) {
        for (const auto& sample : trace.link) longest_ = std::max(longest_, sample.span.duration());
        Nanos latest{};
        for (const auto& copy : trace.copies) {
            if (copy.host_kind == trace::HostKind::none) continue;
            latest = std::max(latest, copy.span.end);
            copy_reach_.push_back({.start = copy.span.start, .end = latest});
        }
    }

    /// Unknown without samples, and when a copy was on the link too: the counters cannot tell the two apart.
    std::optional<Bytes> take(const trace::Launch& launch) {
        const auto& link = trace_->link;
        const std::uint32_t device = trace_->streams[launch.stream].device;
        const auto start = [](const trace::LinkSample& sample) { return sample.span.start; };
        std::optional<Bytes> total;
        for (auto sample = std::ranges::lower_bound(link, launch.span.start - longest_, {}, start);
             sample != link.end() && sample->span.start < launch.span.end; ++sample) {
            if (sample->device != device || sample->span.end <= launch.span.start) continue;
            if (overlaps_a_copy(sample->span)) return std::nullopt;
            auto taken = taken_[static_cast<std::size_t>(sample - link.begin())];
            total = total.value_or(0_B) + (taken ? 0_B : sample->to_device + sample->to_host);
            taken = true;
        }
        return total;
    }

private:
    [[nodiscard]] bool overlaps_a_copy(trace::Span span) const {
        const auto later = std::ranges::lower_bound(copy_reach_, span.end, {}, &trace::Span::start);
        return later != copy_reach_.begin() && (later - 1)->end > span.start;
    }

    const trace::Trace* trace_;
    std::vector<bool> taken_;
    Nanos longest_{};
    std::vector<trace::Span> copy_reach_;  ///< Each copy's start, with the latest end so far.
};

}  // namespace

void Totals::add(trace::Direction direction, trace::HostKind kind, std::optional<Bytes> bytes,
                 Nanos duration) {
    const TransferRow empty{.direction = direction, .host_kind = kind, .bytes = 0_B};
    TransferRow& row = rows_.try_emplace({direction, kind}, empty).first->second;
    ++row.count;
    row.bytes = row.bytes && bytes ? std::optional(*row.bytes + *bytes) : std::nullopt;
    row.duration += duration;
}

void Totals::add(const trace::Trace& trace) {
    kernel_count_ += trace.launches.size();
    lost_records_ += trace.lost_records;
    for (const auto& copy : trace.copies)
        add(copy.direction, copy.host_kind, copy.bytes, copy.span.duration());
    if (trace.host_pointers.empty()) return;
    LinkShare link(trace);
    for (const auto& launch : trace.launches) {
        if (!trace.was_given_host_memory(launch.call)) continue;
        add(trace::Direction::unknown, trace::HostKind::mapped, link.take(launch), launch.span.duration());
    }
}

std::vector<TransferRow> Totals::transfers() const {
    std::vector<TransferRow> all;
    all.reserve(rows_.size());
    for (const auto& [key, row] : rows_) all.push_back(row);
    return all;
}

}  // namespace pinscope::analysis
