#include "core/io/native/handles.hpp"

#include <unordered_map>

namespace pinscope::events {

void Handles::finish(trace::Trace& trace) {
    using trace::CallKind;
    const auto kind = [&](const Use& use) { return trace.calls[use.call].kind; };
    // Another thread may be given an address before the call that freed it returns.
    const auto moment = [&](const Use& use) {
        const trace::Span span = trace.calls[use.call].span;
        return kind(use) == CallKind::device_alloc ? span.end : span.start;
    };

    trace::sort_by(events_, moment);
    std::unordered_map<std::uint64_t, trace::Id<trace::Call>> records;
    for (const Use& use : events_) {
        if (kind(use) == CallKind::event_record) {
            records[use.handle] = use.call;
        } else {
            trace.targets[use.target].event = records[use.handle];
        }
    }

    trace::sort_by(memory_, moment);
    std::unordered_map<std::uint64_t, std::size_t> live;
    for (const Use& use : memory_) {
        if (kind(use) == CallKind::device_alloc) {
            live[use.handle] = trace.device_blocks.size();
            trace.device_blocks.push_back(
                {.address = use.handle, .bytes = use.bytes, .allocated_by = use.call});
        } else if (const auto block = live.extract(use.handle)) {
            trace.device_blocks[block.mapped()].freed_by = use.call;
        } else {
            trace.device_blocks.push_back({.address = use.handle, .freed_by = use.call});
        }
    }
}

}  // namespace pinscope::events
