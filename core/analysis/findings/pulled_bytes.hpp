#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// What kernels that were given host memory pulled over the link, by its counters. These cover the whole GPU,
/// so uploads are taken off, and kernels that share a sample share its bytes by their time in it.
///
/// `launches` are rows of the trace's, in order. One that the samples do not cover has no entry.
std::map<std::uint32_t, Bytes> pulled_bytes(const trace::Trace& trace,
                                            std::span<const std::uint32_t> launches);

}  // namespace pinscope::analysis
