#include "core/cuda/line_copy.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace pinscope::cuda {

void copy_cached(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t line = 64;
    // The processor's prefetcher stops at each page's end, so several pages are read side by side.
    constexpr std::size_t ways = 4;
    constexpr std::size_t step = 2 * line;
    constexpr std::size_t ahead = 512;
    done = std::min(bytes, -std::bit_cast<std::uintptr_t>(to) % line);
    std::memcpy(to, from, done);
    const std::size_t stride = (bytes - done) / (ways * step) * step;
    for (std::size_t first = done; first < done + stride; first += step) {
        for (std::size_t at = first; at < first + ways * stride; at += stride) {
            __builtin_prefetch(from + at + ahead, 0, 2);
            __builtin_prefetch(from + at + ahead + line, 0, 2);
#pragma GCC unroll 8
            for (std::size_t part = at; part < at + step; part += sizeof(__m128i)) {
                _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
            }
        }
    }
    _mm_sfence();
    done += ways * stride;
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace pinscope::cuda
