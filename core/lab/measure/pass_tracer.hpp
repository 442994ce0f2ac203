#pragma once

#include <functional>
#include <optional>

#include "core/lab/measure/link_counters.hpp"
#include "core/model/lab/results.hpp"
#include "core/tracer/capture.hpp"

namespace pinscope::measure {

/// Traces single passes, with the link's counters where they may be read. Between passes it is off.
class PassTracer {
public:
    using Notify = std::function<void(const std::string&)>;

    /// Throws GpuError without CUPTI. `notify` hears why link bytes are missing, when they are.
    PassTracer(int device, Notify notify);

    /// `prepare` runs with tracing on, so that tracing's own first-time costs fall in it, and is left out.
    std::string trace(const std::function<void()>& prepare, const std::function<void()>& pass);

private:
    void with_link(const std::function<void(capture::LinkCounters&)>& step);

    Notify notify_;
    capture::EventLog log_;
    std::optional<capture::Capture> capture_;
    std::optional<capture::LinkCounters> link_;
};

}  // namespace pinscope::measure
