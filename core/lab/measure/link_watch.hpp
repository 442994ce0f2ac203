#pragma once

#include <functional>

#include "core/base/file.hpp"

namespace pinscope::measure {

/// Samples every GPU's PCIe counters until told to stop, and writes them as the tracer's messages.
/// The first message comes when sampling has begun, or says why it cannot.
void watch_link(const File& output, const std::function<bool()>& should_stop);

/// Likewise, but coarsely, from NVML's totals, which need no rights. It says nothing if there are none.
void watch_link_totals(const File& output, const std::function<bool()>& should_stop);

}  // namespace pinscope::measure
