#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>

// The fake's streams and events. Work is given its times as it is queued, by CUDA's rules of order. What is
// not over at once is done later, by whichever call comes after its end: so a copy reads its source then.
namespace fake {

struct Times {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

std::uint32_t number_of(CUstream stream);

/// Work with no `duration` ends as soon as it can begin.
void enqueue(CUstream stream, std::uint64_t duration, std::function<void(Times)> work);
/// Does the work that has ended.
void catch_up();
void wait_for(CUstream stream);
void wait_for_all();

}  // namespace fake
