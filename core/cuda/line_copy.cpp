#include "core/cuda/line_copy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace pinscope::cuda {

namespace {

#ifdef __x86_64__
constexpr std::size_t line = 64;

[[gnu::target("avx512f,cldemote,prfchw")]] void copy_and_demote(std::byte* to, const std::byte* from,
                                                                std::size_t bytes) {
    constexpr std::size_t read_ahead = 2048;
    constexpr std::size_t write_ahead = 1024;
    // By then the line's stores have left the core.
    constexpr std::size_t demote_behind = 4096;
    std::size_t at = 0;
    for (; at + line <= bytes; at += line) {
        __builtin_prefetch(from + at + read_ahead, 0, 2);
        __builtin_prefetch(to + at + write_ahead, 1);
        _mm512_storeu_si512(to + at, _mm512_loadu_si512(from + at));
        if (at >= demote_behind) _cldemote(to + at - demote_behind);
    }
    std::memcpy(to + at, from + at, bytes - at);
    for (at -= std::min(at, demote_behind); at < bytes; at += line) _cldemote(to + at);
}

bool can_demote() {
    std::array<unsigned, 4> registers{};
    auto& [a, b, c, d] = registers;
    return __builtin_cpu_supports("avx512f") && __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 &&
           (c & unsigned{bit_CLDEMOTE}) != 0;
}
#endif

}  // namespace

void copy_cached(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}

LineCopy copy_to_shared_cache() {
#ifdef __x86_64__
    static const bool is_possible = can_demote();
    if (is_possible) return copy_and_demote;
#endif
    return nullptr;
}

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __x86_64__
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
