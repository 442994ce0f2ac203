#pragma once

#include <map>

#include "core/cuda/context.hpp"
#include "core/cuda/module.hpp"
#include "core/cuda/pinned_pool.hpp"
#include "core/cuda/staged_copier.hpp"
#include "core/model/lab/mode.hpp"
#include "kernels/catalog.hpp"

namespace pinscope::measure {

/// What a program sets up once, and so what no point is charged for.
class Workbench {
public:
    explicit Workbench(int device) : context(device) {}

    /// Loads the kernel's module on first use.
    template <class... Parameters>
    cuda::Kernel<Parameters...> kernel(const kernels::KernelInfo& info) {
        return module_of(info).kernel<Parameters...>(info.entry_point());
    }

    void upload(lab::Mode mode, cuda::DeviceSpan to, cuda::ConstHostSpan from, const cuda::Stream& stream) {
        mode == lab::Mode::staged ? staged.upload(to, from, stream) : stream.upload(to, from);
    }
    void download(lab::Mode mode, cuda::HostSpan to, cuda::DeviceSpan from, const cuda::Stream& stream) {
        mode == lab::Mode::staged ? staged.download(to, from, stream) : stream.download(to, from);
    }

    cuda::Context context;
    cuda::Stream up;
    cuda::Stream compute;
    cuda::Stream down;
    cuda::PinnedPool pool;
    cuda::StagedCopier staged;

private:
    const cuda::Module& module_of(const kernels::KernelInfo& info);

    std::map<std::string_view, cuda::Module> modules_;
};

}  // namespace pinscope::measure
