// One thread follows a chain of links, and each read must return before the next can start.
// The hop's number is added to each link so that the walk cannot fall into a short, cached cycle.
#include "common.cuh"

extern "C" __global__ void latency_kernel(const unsigned* links, unsigned* end, size_t n, size_t /*first*/,
                                          size_t /*last*/) {
    if (thread_index() != 0) return;
    size_t at = 0;
    for (size_t hop = 0; hop < latency_hops; ++hop) at = (links[at] + hop) % n;
    *end = static_cast<unsigned>(at);
}
