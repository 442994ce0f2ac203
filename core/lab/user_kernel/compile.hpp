#pragma once

#include <functional>

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::compile {

struct Compiled {
    std::string image;                        ///< What the driver loads.
    std::vector<lab::KernelFacts> kernels{};  ///< Empty for a fatbin that only the driver can unpack.
    std::string log{};                        ///< The compiler's warnings.
};

/// Turns PTX into a cubin, which only a driver can do. Throws InputError.
using Assembler = std::function<std::string(const std::string& ptx)>;

/// For a GPU such as 90. With none, machine code is taken as it is, and source is compiled for the oldest.
/// Throws InputError with the compiler's messages, or GpuError without NVRTC.
Compiled compile(const lab::OwnKernel& kernel, std::optional<int> architecture, const Assembler& assemble);

}  // namespace pinscope::compile
