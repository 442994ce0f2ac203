#pragma once

#include <cupti_activity.h>

#include <array>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

inline constexpr std::array device_activities{CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                              CUPTI_ACTIVITY_KIND_MEMSET,
                                              CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};

/// Logs what the device did. A record without valid times is logged as lost.
void log_activity(const CUpti_Activity& record, EventLog& log);

}  // namespace pinscope::capture
