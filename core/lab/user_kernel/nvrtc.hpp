#pragma once

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::compile {

struct NvrtcOutput {
    std::string cubin;
    std::string ptx;
    std::string log;
    std::string instance{};  ///< The symbol of an entry point that names a template's arguments.
};

/// Throws InputError with the compiler's messages, or GpuError without NVRTC.
NvrtcOutput run_nvrtc(const lab::OwnKernel& kernel, int architecture);

/// "NVRTC 13.0". Throws GpuError.
std::string nvrtc_version();

}  // namespace pinscope::compile
