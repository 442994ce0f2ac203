#pragma once

#include "core/model/lab/own_kernel.hpp"

// Reads what NVIDIA's compilers write. All throw InputError.
namespace pinscope::compile {

/// Either may be empty.
struct Forms {
    std::string cubin{};
    std::string ptx{};
};

/// The best that it holds for that GPU. Parts that are packed with anything but Zstandard are left to the
/// driver.
Forms unpack_fatbin(std::string_view fatbin, std::optional<int> architecture);

void require_runs_on(std::string_view cubin, std::optional<int> architecture);
std::vector<lab::KernelFacts> kernels_in_cubin(std::string cubin);

}  // namespace pinscope::compile
