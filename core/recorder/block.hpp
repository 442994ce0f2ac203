#pragma once

#include "core/base/file.hpp"
#include "core/recorder/collector.hpp"

namespace pinscope::record {

/// Records a block of the parent process, which runs the tracer itself. The tracer's settings go to
/// `to_parent` as one line. The block has ended when `from_parent` gives a byte or closes. Throws InputError
/// or GpuError.
void record_block(Options options, const File& to_parent, const File& from_parent,
                  const Collector::Tell& tell);

}  // namespace pinscope::record
