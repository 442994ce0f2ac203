// The lab's kernels, played by their CPU references.
#include <algorithm>
#include <cstdio>
#include <map>
#include <thread>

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

/// Those of tests/programs/own_kernels.cu.
void run_own(const std::string& name, void** arguments) {
    if (name == "idle" || name == "spin" || name == "lazy") return;
    const auto n = *static_cast<std::size_t*>(arguments[name == "through_global" ? 0 : 2]);
    float* out = name == "through_global" ? global_pointer : *static_cast<float**>(arguments[1]);
    const float* in = name == "through_global" ? out : *static_cast<float**>(arguments[0]);
    std::transform(in, in + n, out, [](float value) { return 2 * value; });
    for (std::size_t at = 0; at < n && name == "numbered"; ++at) out[at] = in[at] + static_cast<float>(at);
    static float launches = 0;
    if (name == "unsteady") *out = ++launches;
    if (name == "chatty") std::printf("%zu elements\n", n);
    if (name == "slow") std::this_thread::sleep_for(std::chrono::seconds(2));
}

}  // namespace

const Function* find_function(const std::string& name) {
    static const auto& functions = *[] {
        auto* all = new std::map<std::string, Function>{{"idle", {.name = "idle", .parameters = 1}}};
        for (const char* own : {"scale", "chatty", "faulty", "slow", "unsteady", "lazy", "numbered"})
            (*all)[own] = {.name = own, .parameters = 3};
        (*all)["spin"] = {.name = "spin", .parameters = 1};  // For that many nanoseconds.
        (*all)["packed"] = {.name = "packed", .parameters = 3, .takes_one_struct = true};
        (*all)["through_global"] = {.name = "through_global", .parameters = 1};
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
    if (kernel == nullptr) return run_own(function.name, arguments);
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
