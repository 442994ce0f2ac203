#pragma once

#include "core/base/file.hpp"
#include "core/lab/measure/workbench.hpp"
#include "core/lab/user_kernel/compile.hpp"

namespace pinscope::measure {

/// With the driver's assembler, for the context's GPU.
compile::Compiled compile_for(const cuda::Context& context, const lab::OwnKernel& kernel);

/// A user's kernel, compiled, loaded, and checked against its arguments.
class OwnProgram {
public:
    /// Throws InputError, naming what does not match.
    OwnProgram(const cuda::Context& context, lab::OwnKernel kernel);

    [[nodiscard]] const lab::OwnKernel& kernel() const { return kernel_; }
    [[nodiscard]] const lab::KernelFacts& facts() const { return facts_; }
    [[nodiscard]] const std::string& compiler_log() const { return compiled_.log; }
    [[nodiscard]] const cuda::Function& function() const { return function_; }
    [[nodiscard]] cuda::DeviceSpan global(const std::string& name) const { return module_.global(name); }

    /// Throws InputError if the GPU has no such shape.
    [[nodiscard]] cuda::LaunchShape shape_for(std::uint64_t n) const;

    /// What kernels printed since the last call; of a flood, its start.
    [[nodiscard]] std::string take_printed() const;

private:
    void check_parameters();
    void check_globals() const;

    lab::OwnKernel kernel_;
    compile::Compiled compiled_;
    lab::KernelFacts facts_;
    cuda::Module module_;
    cuda::Function function_;
    File printed_;
};

}  // namespace pinscope::measure
