#pragma once

#include <functional>

#include "core/base/device_view.hpp"
#include "core/model/lab/diagnosis.hpp"
#include "core/model/lab/results.hpp"

// Everything that touches the GPU runs in a child process, because a fault there ends the process.
namespace pinscope::sweep {

using Listener = std::function<void(const lab::Message&)>;

/// Asked several times a second.
using ShouldCancel = std::function<bool()>;

/// Passes on the run's messages as they come; once it has started, the last is always a RunEnd.
/// Throws GpuError or InputError if it cannot start.
void measure(const lab::Plan& plan, const Listener& listener, const ShouldCancel& should_cancel,
             const DeviceView& view = DeviceView::of_this_process());

struct Compilation {
    std::vector<lab::KernelFacts> kernels;
    std::string log;    ///< The compiler's warnings.
    std::string image;  ///< A cubin, unless it would take a GPU to make one.
};

/// For that GPU, if there is one. None if it was cancelled. Throws InputError with the compiler's messages,
/// or GpuError.
std::optional<Compilation> compile(const lab::OwnKernel& kernel, int device,
                                   const ShouldCancel& should_cancel);

/// Quick: lists the GPUs, or says why there are none.
lab::Diagnosis find_gpus(const ShouldCancel& should_cancel = nullptr);

/// Tries everything that measuring depends on.
lab::Diagnosis diagnose();

}  // namespace pinscope::sweep
