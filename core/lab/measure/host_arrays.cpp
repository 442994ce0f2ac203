#include "core/lab/measure/host_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <thread>

#include "core/base/host_system.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace pinscope::measure {
namespace {

using kernels::Word;

/// Calls `work(first, last)` on parts of [0, count), one part to a core, each of at least `grain`.
void in_parallel(std::size_t count, std::size_t grain, const auto& work) {
    if (count == 0) return;
    const std::size_t parts =
        std::clamp<std::size_t>(count / grain, 1, std::clamp<std::size_t>(allowed_cores().size(), 1, 16));
    const std::size_t length = divide_up(divide_up(count, parts), 64) * 64;
    std::vector<std::jthread> threads;
    for (std::size_t first = length; first < count; first += length) {
        threads.emplace_back([&work, first, last = std::min(count, first + length)] { work(first, last); });
    }
    work(0, std::min(count, length));
}

constexpr std::size_t byte_grain = (1_MiB).count;

void fill_words(const cuda::PageableBuffer& buffer, std::size_t grain, const auto& value_at) {
    const auto words = buffer.as<Word>();
    in_parallel(words.size(), grain, [&](std::size_t first, std::size_t last) {
        for (std::size_t at = first; at < last; ++at) words[at] = value_at(at);
    });
}

void fill_randomly(const cuda::PageableBuffer& buffer, std::uint64_t seed, bool as_small_floats) {
    fill_words(buffer, byte_grain / sizeof(Word), [=](std::size_t at) {
        const auto word = static_cast<Word>(scrambled(at, seed) >> 32U);
        return as_small_floats ? std::bit_cast<Word>(static_cast<float>(word % 4096)) : word;
    });
}

#ifdef __SSE2__
__attribute__((target("clflushopt"))) void evict_lines_at_once(cuda::HostSpan bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += 64) _mm_clflushopt(&bytes[at]);
}
#endif

void evict_lines([[maybe_unused]] cuda::HostSpan bytes) {
#ifdef __SSE2__
    if (__builtin_cpu_supports("clflushopt")) {
        evict_lines_at_once(bytes);
    } else {
        for (std::size_t at = 0; at < bytes.size(); at += 64) _mm_clflush(&bytes[at]);
    }
    _mm_mfence();
#endif
}

/// A core's own caches hold only the last few MiB that it wrote.
void evict_tail(cuda::HostSpan written) {
    evict_lines(written.last(std::min(written.size(), (4_MiB).count)));
}

}  // namespace

HostArrays::HostArrays(const kernels::KernelInfo& kernel, Bytes size)
    : kernel_(&kernel),
      sizes_(lab::ArraySizes::of(kernel, size)),
      output_(kernel.only_moves() ? sizes_.input : sizes_.output),
      expected_(std::max(sizes_.output, Bytes{sizeof(Word)})) {
    for (unsigned index = 0; index < kernel.inputs; ++index) {
        fill_randomly(inputs_.emplace_back(sizes_.input), index + 1, kernel.takes_floats);
    }
    poison_in_ram(scratch());
    if (kernel.only_moves()) {
        fill_randomly(expected_, 0, false);
        return;
    }
    kernels::Inputs inputs;
    if (kernel.inputs > 0) inputs.first = inputs_[0].as<Word>();
    if (kernel.inputs > 1) inputs.second = inputs_[1].as<Word>();
    fill_words(expected_, 4096, [&](std::size_t at) { return kernel.reference(inputs, at); });
}

void copy_to_ram(cuda::HostSpan destination, cuda::ConstHostSpan source) {
    in_parallel(destination.size(), byte_grain, [&](std::size_t first, std::size_t last) {
        const auto part = destination.subspan(first, last - first);
        if (destination.data() != source.data())
            std::ranges::copy(source.subspan(first, part.size()), part.begin());
        evict_tail(part);
    });
}

void evict_from_caches(cuda::HostSpan array) {
    in_parallel(array.size(), 8 * byte_grain, [&](std::size_t first, std::size_t last) {
        evict_lines(array.subspan(first, last - first));
    });
}

void poison_in_ram(cuda::HostSpan destination) {
    in_parallel(destination.size(), byte_grain, [&](std::size_t first, std::size_t last) {
        const auto part = destination.subspan(first, last - first);
        std::memset(part.data(), std::to_integer<int>(poison), part.size());
        evict_tail(part);
    });
}

std::optional<std::string> first_difference(cuda::ConstHostSpan actual, cuda::ConstHostSpan expected) {
    std::atomic<bool> differs = false;
    in_parallel(expected.size(), byte_grain, [&](std::size_t first, std::size_t last) {
        if (std::memcmp(&actual[first], &expected[first], last - first) != 0) differs = true;
    });
    if (!differs) return std::nullopt;
    const auto byte = static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    const std::size_t position = byte / sizeof(Word);
    const auto word_of = [&](cuda::ConstHostSpan array) {
        Word word = 0;
        std::memcpy(&word, &array[position * sizeof word], sizeof word);
        return word;
    };
    return fmt::format("word {} is {:#010x} and should be {:#010x}", position, word_of(actual),
                       word_of(expected));
}

}  // namespace pinscope::measure
