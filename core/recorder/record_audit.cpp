#include "core/recorder/record_audit.hpp"

#include <bit>

namespace pinscope::record {

void RecordAudit::mark(events::Correlation correlation, std::uint64_t Marks::* bits) {
    const auto number = static_cast<std::uint32_t>(correlation);
    Marks& marks = marks_[number / 64];
    marks.*bits |= std::uint64_t{1} << (number % 64);
    marks.batch = batch_;
}

void RecordAudit::operator()(const events::Call& call) {
    using enum trace::CallKind;
    open_copy_ = events::Correlation::none;
    if (call.error != 0) return;
    if (call.kind == copy || call.kind == async_copy) open_copy_ = call.correlation;
    if (call.kind == launch) mark(call.correlation, &Marks::asked);
    if (call.kind == graph_launch && call.span.start > newest_record_)
        graph_launches_.push_back(call.span.start);
}

// A copy of no bytes leaves no record.
void RecordAudit::operator()(const events::CopyRequest& request) {
    if (request.correlation == open_copy_ && request.bytes > 0_B) mark(request.correlation, &Marks::asked);
}

// A call that was captured into a graph runs nothing itself.
void RecordAudit::operator()(const events::GraphNode& node) {
    mark(node.correlation, &Marks::answered);
}

void RecordAudit::answer(const events::DeviceWork& work) {
    mark(work.correlation, &Marks::answered);
    newest_record_ = std::max(newest_record_, work.span.end);
    while (!graph_launches_.empty() && graph_launches_.front() <= newest_record_) graph_launches_.pop_front();
}

void RecordAudit::end_batch() {
    // Ten seconds' worth. A call is logged as it returns, which for a copy or a launch is never long after
    // its work.
    constexpr std::uint64_t batches_kept = 100;
    if (++batch_ % batches_kept != 0) return;
    std::erase_if(marks_, [&](const auto& entry) {
        const Marks& marks = entry.second;
        return (marks.asked & ~marks.answered) == 0 && marks.batch + batches_kept < batch_;
    });
}

std::uint64_t RecordAudit::unanswered() const {
    // A graph may hold nothing that leaves a record, or have it switched off, so only a long silence tells.
    constexpr std::size_t fewest_telling = 8;
    std::uint64_t count = graph_launches_.size() >= fewest_telling ? graph_launches_.size() : 0;
    for (const auto& [first, marks] : marks_)
        count += static_cast<unsigned>(std::popcount(marks.asked & ~marks.answered));
    return count - std::min(count, known_losses_);
}

}  // namespace pinscope::record
