#pragma once

#include <cupti_activity.h>

#include <array>

#include "core/tracer/boosted_copies.hpp"
#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

inline constexpr std::array device_activities{CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                              CUPTI_ACTIVITY_KIND_MEMSET,
                                              CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};

/// Logs what the device did, for the records of one buffer. A record without valid times is logged as lost.
class ActivityReader {
public:
    ActivityReader(EventLog& log, BoostedCopies& boosted) : log_(&log), boosted_(&boosted) {}

    void read(const CUpti_Activity& record);

private:
    void read_kernel(const CUpti_Activity& activity);

    EventLog* log_;
    BoostedCopies* boosted_;
    /// A template's name runs to kilobytes, and a kernel's records share one copy of it.
    std::unordered_map<const char*, std::uint32_t> names_;
};

}  // namespace pinscope::capture
