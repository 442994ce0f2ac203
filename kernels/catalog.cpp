#include "kernels/catalog.hpp"

#include <algorithm>
#include <array>

#include "kernels/shapes.hpp"

namespace pinscope::kernels {
namespace {

constexpr OutputLength no_output = [](std::size_t /*n*/) { return std::size_t{0}; };
constexpr OutputLength one_word = [](std::size_t /*n*/) { return std::size_t{1}; };
template <std::size_t inputs_per_output>
constexpr OutputLength one_in = [](std::size_t n) { return (n + inputs_per_output - 1) / inputs_per_output; };

constexpr InputNeeded everything = [](std::size_t n, std::size_t /*last*/) { return n; };
template <std::size_t inputs_per_output, std::size_t beyond = 0>
constexpr InputNeeded in_step =
    [](std::size_t n, std::size_t last) { return std::min(n, (last * inputs_per_output) + beyond); };

constexpr std::array kernels{
    KernelInfo{.name = "upload",
               .summary = "Moves an array to the GPU, and does nothing else.",
               .inputs = 1,
               .output_length = no_output},
    KernelInfo{.name = "download",
               .summary = "Moves an array back from the GPU, and does nothing else.",
               .output_length = one_in<1>},
    KernelInfo{.name = "both-ways",
               .summary = "Uploads one array while it downloads another.",
               .inputs = 1,
               .output_length = one_in<1>},
    KernelInfo{.name = "index",
               .summary = "a[i] = i: writes each value once, and reads nothing.",
               .output_length = one_in<1>,
               .input_needed = everything,
               .reference = reference::index},
    KernelInfo{.name = "saxpy",
               .summary = "out = a * x + y: two arrays in and one out, each touched once.",
               .inputs = 2,
               .takes_floats = true,
               .output_length = one_in<1>,
               .input_needed = in_step<1>,
               .reference = reference::saxpy},
    KernelInfo{.name = "reduce",
               .summary = "Sums each 16 KiB of an array: much goes up, and little comes back.",
               .inputs = 1,
               .output_length = one_in<reduce_tile>,
               .input_needed = in_step<reduce_tile>,
               .threads_per_output = threads_per_block,
               .reference = reference::reduce},
    KernelInfo{.name = "stencil",
               .summary = "A five-point blur: as much comes back as goes up.",
               .inputs = 1,
               .takes_floats = true,
               .output_length = one_in<1>,
               .input_needed = in_step<1, stencil_radius>,
               .reference = reference::stencil},
    KernelInfo{.name = "strided",
               .summary = "Reads a table by columns, so neighbouring threads read 128 bytes apart.",
               .inputs = 1,
               .output_length = one_in<1>,
               .input_needed = everything,
               .reference = reference::strided},
    KernelInfo{.name = "gather",
               .summary = "Looks up one value in 1024, scattered over a large array.",
               .inputs = 1,
               .output_length = one_in<gather_sparsity>,
               .input_needed = everything,
               .reference = reference::gather,
               .access = Access{.name = "lookup", .count = one_in<gather_sparsity>}},
    KernelInfo{.name = "reuse",
               .summary = "Reads every value 16 times, from threads far apart.",
               .inputs = 1,
               .output_length = one_in<1>,
               .input_needed = everything,
               .reference = reference::reuse},
    KernelInfo{.name = "latency",
               .summary = "One thread chases 1024 pointers, and waits for each read.",
               .inputs = 1,
               .output_length = one_word,
               .input_needed = everything,
               .reference = reference::latency,
               .access = Access{.name = "read",
                                .count = [](std::size_t /*n*/) { return latency_hops; },
                                .leaves_out_copies = true}},
};

}  // namespace

std::string KernelInfo::file_stem() const {
    std::string stem(name);
    std::ranges::replace(stem, '-', '_');
    return stem;
}

std::span<const KernelInfo> catalog() {
    return kernels;
}

const KernelInfo* find(std::string_view name) {
    const auto all = catalog();
    const auto found = std::ranges::find(all, name, &KernelInfo::name);
    return found != all.end() ? &*found : nullptr;
}

}  // namespace pinscope::kernels
