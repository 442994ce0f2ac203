#pragma once

#include <deque>
#include <unordered_map>

#include "core/io/native/events.hpp"

namespace pinscope::record {

/// Holds one process's calls against its device records. Each copy and launch that worked must get a record,
/// and CUPTI says nothing when another profiler has switched them off or taken them.
class RecordAudit {
public:
    void operator()(const events::Call& call);
    void operator()(const events::CopyRequest& request);
    void operator()(const events::Copy& copy) { answer(copy.work); }
    void operator()(const events::Kernel& kernel) { answer(kernel.work); }
    void operator()(const events::Memset& fill) { answer(fill.work); }
    void operator()(const events::GraphNode& node);
    void operator()(const events::Loss& loss) { known_losses_ += loss.records; }
    void operator()(const auto& /*other*/) {}

    /// After each batch of events. Forgets what was settled a while ago.
    void end_batch();
    /// Calls with no record, beyond the losses that the tracer counted itself.
    [[nodiscard]] std::uint64_t unanswered() const;

private:
    /// A bit for each of 64 correlations in a row. A call and its record may come in either order.
    struct Marks {
        std::uint64_t asked = 0;
        std::uint64_t answered = 0;
        std::uint64_t batch = 0;
    };

    void mark(events::Correlation correlation, std::uint64_t Marks::* bits);
    void answer(const events::DeviceWork& work);

    std::unordered_map<std::uint32_t, Marks> marks_;
    events::Correlation open_copy_{};
    Nanos newest_record_{};
    std::deque<Nanos> graph_launches_;  ///< When those began that came after the newest record.
    std::uint64_t batch_ = 0;
    std::uint64_t known_losses_ = 0;
};

}  // namespace pinscope::record
