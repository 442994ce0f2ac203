#pragma once

#include <malloc.h>

#include <limits>

namespace pinscope {

/// For a process that ends after its work. The C library gives each large block back to the kernel, which
/// must then clear fresh pages for the next: a third of the time of analysing a long recording, and none of a
/// short one's.
inline void reuse_freed_memory() {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_MXFAST, 0);  // Or many small blocks are swept up later, when they have left the cache.
    mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

}  // namespace pinscope
