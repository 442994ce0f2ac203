#pragma once

#include <cstddef>

// Ways for one core to copy a chunk. They differ in where the lines end up, which sets the pace of whoever
// reads them next.
namespace pinscope::cuda {

using LineCopy = void (*)(std::byte* to, const std::byte* from, std::size_t bytes);

/// Leaves them in this core's cache.
void copy_cached(std::byte* to, const std::byte* from, std::size_t bytes);
/// Moves them on to the cache that all cores share, which takes half as long again. Null if the processor
/// cannot.
LineCopy copy_to_shared_cache();
/// Writes them straight to RAM, and so need not read them first.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace pinscope::cuda
