#include "core/lab/measure/own_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "core/cuda/error.hpp"
#include "core/lab/user_kernel/ptx.hpp"
#include "core/lab/user_kernel/signature.hpp"

namespace pinscope::measure {
namespace {

constexpr std::size_t most_printed = 4096;

lab::KernelFacts chosen_entry(const compile::Compiled& compiled, const lab::OwnKernel& kernel) {
    if (compiled.kernels.empty()) {
        if (kernel.entry.empty())
            throw InputError(kernel.name +
                             " is packed in a way that only the driver reads: name its entry point");
        return {.name = kernel.entry, .symbol = kernel.entry};
    }
    std::vector<const lab::KernelFacts*> matches;
    std::vector<std::string> names;
    for (const auto& facts : compiled.kernels) {
        names.push_back(std::ranges::count(compiled.kernels, facts.name, &lab::KernelFacts::name) > 1
                            ? facts.symbol
                            : facts.name);
        if (facts.answers_to(kernel.entry)) matches.push_back(&facts);
    }
    if (matches.size() == 1) return *matches.front();
    throw InputError(fmt::format("{} has {}: choose an entry point from {}", kernel.name,
                                 matches.empty() ? "no kernel '" + kernel.entry + "'" : "several kernels",
                                 join(names, ", ")));
}

/// What the driver refuses here is the user's code, and no fault of the GPU.
auto blaming_input(const std::string& what, const auto& load) {
    try {
        return load();
    } catch (const cuda::CudaError& error) {
        throw InputError(what + ": " + error.what());
    }
}

}  // namespace

compile::Compiled compile_for(const cuda::Context& context, const lab::OwnKernel& kernel) {
    return compile::compile(kernel, context.device().compute_major * 10 + context.device().compute_minor,
                            [&](const std::string& ptx) {
                                return blaming_input(kernel.name + " does not assemble",
                                                     [&] { return cuda::assemble(ptx, kernel.name); });
                            });
}

OwnProgram::OwnProgram(const cuda::Context& context, lab::OwnKernel kernel)
    : kernel_(std::move(kernel)),
      compiled_(compile_for(context, kernel_)),
      facts_(chosen_entry(compiled_, kernel_)),
      module_(blaming_input(kernel_.name + " does not load",
                            [&] { return cuda::Module(compiled_.image.c_str()); })),
      function_(blaming_input(kernel_.name, [&] { return module_.function(facts_.symbol); })),
      printed_(File::in_memory("")) {
    kernel_.entry = facts_.name;
    facts_.registers = function_.registers();
    if (!facts_.parameter_sizes) facts_.parameter_sizes = function_.parameter_sizes();
    check_parameters();
    check_globals();
    // The driver writes what kernels print to this process's standard output.
    fcntl(printed_.descriptor(), F_SETFL, O_APPEND);
    dup2(printed_.descriptor(), STDOUT_FILENO);
}

void OwnProgram::check_parameters() {
    if (!facts_.parameter_sizes)
        throw InputError("the parameters of " + facts_.name +
                         " cannot be read: give its source, PTX or cubin, or update the driver to CUDA 12.4");
    own::check_signature(kernel_, facts_);
    std::ranges::copy(own::doubts_about(kernel_, facts_), std::back_inserter(facts_.warnings));
    if (!facts_.warnings.empty()) return;
    const auto passed = own::passed_arguments(kernel_);
    for (const std::size_t index : compile::unread_pointers(facts_)) {
        if (index < passed.size() && passed[index]->is_buffer())
            facts_.warnings.push_back(fmt::format(
                "{} never uses its argument {}: if the source does, the compiler has removed that work.",
                facts_.name, index + 1));
    }
}

void OwnProgram::check_globals() const {
    for (const auto& argument : kernel_.arguments) {
        if (argument.global.empty()) continue;
        const Bytes size = blaming_input(fmt::format("{} has no global '{}'", kernel_.name, argument.global),
                                         [&] { return global(argument.global).size; });
        if (size.count != sizeof(void*))
            throw InputError(fmt::format(
                "the global '{0}' has {1}, and so is not a pointer: declare it as __device__ float* {0}",
                argument.global, format_bytes(size)));
    }
}

cuda::LaunchShape OwnProgram::shape_for(std::uint64_t n) const {
    const auto extent = [&](const char* what, const std::array<lab::Amount, 3>& amounts,
                            std::array<std::uint64_t, 3> most) {
        std::array<unsigned, 3> lengths{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint64_t length = amounts.at(axis).at(n);
            if (length > most.at(axis))
                throw InputError(fmt::format("the {} would be {} long in {}, and may be {} at most", what,
                                             length, "xyz"[axis], most.at(axis)));
            lengths.at(axis) = static_cast<unsigned>(length);
        }
        return cuda::Extent{lengths[0], lengths[1], lengths[2]};
    };
    const cuda::Extent block = extent("block", lab::parse_extent(kernel_.block), {1024, 1024, 64});
    const unsigned threads = block.x * block.y * block.z;
    if (threads > function_.most_threads())
        throw InputError(fmt::format("the block has {} threads, and {} can have {} at most", threads,
                                     facts_.name, function_.most_threads()));
    const auto grid = lab::parse_extent(kernel_.grid == "auto" ? fmt::format("n/{}", threads) : kernel_.grid);
    return {.grid = extent("grid", grid, {0x7FFFFFFF, 65535, 65535}),
            .block = block,
            .shared_memory = kernel_.shared_memory};
}

std::string OwnProgram::take_printed() const {
    std::fflush(stdout);
    std::string text(most_printed + 1, '\0');
    text.resize(static_cast<std::size_t>(
        std::max<ssize_t>(pread(printed_.descriptor(), text.data(), text.size(), 0), 0)));
    if (ftruncate(printed_.descriptor(), 0) != 0)
        throw Error("cannot clear the kernel's output: " + describe_errno(errno));
    return text.size() > most_printed
               ? text.substr(0, std::min(text.rfind('\n'), most_printed)) + "\n[more was printed]"
               : text;
}

}  // namespace pinscope::measure
