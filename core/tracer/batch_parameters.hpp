#pragma once

#include "core/tracer/copy_parameters.hpp"

namespace pinscope::capture {

/// For the copies that take attributes: batches, and their single forms of CUDA 13.2. Null for any other
/// function, and where pinscope was built with a toolkit before 12.8, which has none of their types.
CopyReader batch_reader_for(const ApiName& function);

}  // namespace pinscope::capture
