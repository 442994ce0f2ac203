#include "core/lab/user_kernel/compile.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/lab/user_kernel/binaries.hpp"
#include "core/lab/user_kernel/nvrtc.hpp"
#include "core/lab/user_kernel/ptx.hpp"
#include "core/lab/user_kernel/source.hpp"

namespace pinscope::compile {
namespace {

constexpr int oldest_architecture = 75;
/// Setting up the stack, the exit, and the loop that guards the end.
constexpr std::uint32_t instructions_of_nothing = 3;

void warn_of_removed_work(lab::KernelFacts& facts) {
    if (facts.ptx.empty() ? facts.instructions && *facts.instructions <= instructions_of_nothing
                          : !has_an_effect(facts.ptx)) {
        facts.warnings.push_back(
            fmt::format("The compiler has removed the work of {}: it stores nothing, so its time is that of "
                        "an empty kernel.",
                        facts.name));
    }
}

}  // namespace

Compiled compile(const lab::OwnKernel& kernel, std::optional<int> architecture, const Assembler& assemble) {
    Compiled compiled{.image = kernel.code};
    Forms forms;
    std::string instance;
    switch (own::kind_of(kernel.code)) {
        case own::CodeKind::source: {
            NvrtcOutput output = run_nvrtc(kernel, architecture.value_or(oldest_architecture));
            forms = {.cubin = std::move(output.cubin), .ptx = std::move(output.ptx)};
            compiled.log = std::move(output.log);
            instance = std::move(output.instance);
            break;
        }
        case own::CodeKind::ptx: forms.ptx = kernel.code; break;
        case own::CodeKind::cubin: forms.cubin = kernel.code; break;
        case own::CodeKind::fatbin: forms = unpack_fatbin(kernel.code, architecture); break;
    }
    if (forms.cubin.empty() && !forms.ptx.empty() && assemble) forms.cubin = assemble(forms.ptx);

    if (forms.cubin.empty()) {
        compiled.kernels = kernels_in_ptx(forms.ptx);
    } else {
        require_runs_on(forms.cubin, architecture);
        compiled.kernels = kernels_in_cubin(forms.cubin);
        compiled.image = forms.cubin;
    }
    if (compiled.kernels.empty() && !(forms.cubin.empty() && forms.ptx.empty()))
        throw InputError(kernel.name +
                         " holds no kernel: one needs __global__, and a template needs its arguments in the "
                         "entry point's name");
    for (lab::KernelFacts& facts : compiled.kernels) {
        if (facts.symbol == instance) facts.name = kernel.entry;
        facts.ptx = ptx_of_entry(forms.ptx, facts.symbol);
        warn_of_removed_work(facts);
    }
    return compiled;
}

}  // namespace pinscope::compile
