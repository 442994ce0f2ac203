// The lab's kernels, played by their CPU references.
#include <algorithm>
#include <map>

#include "kernels/catalog.hpp"
#include "tests/fake/fake.hpp"

namespace fake {
namespace {

using pinscope::kernels::KernelInfo;
using pinscope::kernels::Word;

const KernelInfo* kernel_of(const Function& function) {
    const auto catalog = pinscope::kernels::catalog();
    const auto found = std::ranges::find(catalog, function.name, &KernelInfo::entry_point);
    return found != catalog.end() ? &*found : nullptr;
}

}  // namespace

const Function* find_function(const std::string& name) {
    static const auto& functions = *[] {
        auto* all = new std::map<std::string, Function>{{"idle", {.name = "idle", .parameters = 1}}};
        for (const auto& kernel : pinscope::kernels::catalog()) {
            const std::size_t moves = kernel.inputs + (kernel.has_output() ? 1 : 0);
            (*all)[kernel.entry_point()] = {
                .name = kernel.entry_point(),
                .parameters = kernel.only_moves() ? (2 * moves) + 1 : kernel.inputs + 4};
        }
        return all;
    }();
    const auto found = functions.find(name);
    return found != functions.end() ? &found->second : nullptr;
}

void run_function(const Function& function, void** arguments) {
    const KernelInfo* kernel = kernel_of(function);
    if (kernel == nullptr) return;
    const auto array = [&](std::size_t index) { return *static_cast<Word**>(arguments[index]); };
    const auto number = [&](std::size_t index) { return *static_cast<std::size_t*>(arguments[index]); };
    if (kernel->only_moves()) {
        const std::size_t n = number(function.parameters - 1);
        for (std::size_t from = 0; from + 1 < function.parameters; from += 2)
            std::copy_n(array(from), n, array(from + 1));
        return;
    }
    const std::size_t n = number(kernel->inputs + 1);
    pinscope::kernels::Inputs inputs;
    if (kernel->inputs > 0) inputs.first = {array(0), n};
    if (kernel->inputs > 1) inputs.second = {array(1), n};
    for (std::size_t at = number(kernel->inputs + 2); at < number(kernel->inputs + 3); ++at) {
        array(kernel->inputs)[at] = kernel->reference(inputs, at);
    }
}

}  // namespace fake
