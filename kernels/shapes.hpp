#pragma once

#include <cstddef>

// The numbers that a kernel, its launcher and its CPU reference must agree on.
//
// A computing kernel takes its inputs, its output, the length n of an input, and the part of the output to
// compute, from `first` up to `last`. The part lets a pass be cut into pieces that overlap with the copies.
namespace pinscope::kernels {

constexpr unsigned threads_per_block = 256;

constexpr float saxpy_scale = 3;
constexpr std::size_t reduce_tile = 4096;
constexpr std::size_t stencil_radius = 2;
constexpr std::size_t strided_columns = 32;
constexpr std::size_t gather_sparsity = 1024;
constexpr std::size_t gather_jump = 2654435761;
constexpr std::size_t reuse_reads = 16;
constexpr std::size_t latency_hops = 1024;

}  // namespace pinscope::kernels
