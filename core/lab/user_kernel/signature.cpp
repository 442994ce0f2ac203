#include "core/lab/user_kernel/signature.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/lab/user_kernel/guess.hpp"
#include "core/lab/user_kernel/source.hpp"

namespace pinscope::own {
namespace {

struct Parameter {
    char kind = 'b';  ///< As PTX writes it: b for bits, u, s or f.
    std::uint32_t size = 0;
};

/// Such as ".param .u64 .ptr .align 1 name" or ".param .align 8 .b8 name[24]". Its size is 0 if it has no
/// type.
Parameter read_parameter(std::string_view text) {
    Parameter parameter;
    for (const auto dotted : split(text, '.')) {
        std::uint32_t bits = 0;
        if (dotted.size() > 1 && contains("busf", dotted.substr(0, 1)) &&
            std::from_chars(&dotted[1], dotted.end(), bits).ec == std::errc())
            parameter = {dotted.front(), bits / 8};
    }
    std::uint32_t count = 1;
    if (const auto open = text.find('['); open != std::string_view::npos)
        std::from_chars(text.substr(open + 1).begin(), text.end(), count);
    parameter.size *= count;
    return parameter;
}

std::vector<Parameter> parameters_in(std::string_view entry) {
    const auto head = entry.substr(0, entry.find_first_of("){"));
    const auto open = head.find('(');
    if (open == std::string_view::npos || trim(head.substr(open + 1)).empty()) return {};
    std::vector<Parameter> parameters;
    std::ranges::transform(split(head.substr(open + 1), ','), std::back_inserter(parameters), read_parameter);
    return parameters;
}

bool is_real(const lab::Argument& argument) {
    return argument.type->kind == lab::ElementType::Kind::real;
}

bool fits_declaration(const lab::Argument& described, const lab::Argument& declared) {
    const bool writes_to_const = described.comes_down() && !declared.comes_down();
    return described.is_buffer() == declared.is_buffer() && described.type->size == declared.type->size &&
           is_real(described) == is_real(declared) && !writes_to_const;
}

/// Compiled code has only sizes. The source also tells a struct's fields, and what a pointer points at.
std::optional<std::vector<lab::Argument>> declared_arguments(const lab::OwnKernel& kernel,
                                                             const std::string& name) {
    if (kind_of(kernel.code) != CodeKind::source) return std::nullopt;
    auto signatures = signatures_in(kernel.code);
    std::erase_if(signatures, [&](const Signature& it) { return it.name != name; });
    return signatures.size() == 1 ? guess_arguments(signatures.front(), kernel.code) : std::nullopt;
}

}  // namespace

std::vector<const lab::Argument*> passed_arguments(const lab::OwnKernel& kernel) {
    std::vector<const lab::Argument*> passed;
    for (const lab::Argument& argument : kernel.arguments) {
        if (argument.global.empty()) passed.push_back(&argument);
    }
    return passed;
}

std::optional<std::vector<std::uint32_t>> parameter_sizes_in(std::string_view entry) {
    std::vector<std::uint32_t> sizes;
    for (const Parameter& parameter : parameters_in(entry)) {
        if (parameter.size == 0) return std::nullopt;
        sizes.push_back(parameter.size);
    }
    return sizes;
}

void check_signature(const lab::OwnKernel& kernel, const lab::KernelFacts& facts) {
    if (!facts.parameter_sizes) return;
    const auto& sizes = *facts.parameter_sizes;
    const auto passed = passed_arguments(kernel);
    if (passed.size() != sizes.size()) {
        throw InputError(fmt::format(
            "{} takes {}{}, and {} described", facts.name, counted(sizes.size(), "argument", "arguments"),
            sizes.empty() ? "" : fmt::format(" (of {} bytes)", fmt::join(sizes, ", ")),
            counted(passed.size(), "is", "are")));
    }
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (const Bytes size = passed[index]->size(); size.count != sizes[index])
            throw InputError(fmt::format("argument {} of {} has {} bytes, and {} passes {}", index + 1,
                                         facts.name, sizes[index], passed[index]->text(), size.count));
    }
}

std::vector<std::string> doubts_about(const lab::OwnKernel& kernel, const lab::KernelFacts& facts) {
    const auto parameters = parameters_in(facts.ptx);
    const auto passed = passed_arguments(kernel);
    std::vector<std::string> doubts;
    if (const auto declared = declared_arguments(kernel, facts.name);
        declared && declared->size() == passed.size()) {
        for (std::size_t index = 0; index < passed.size(); ++index) {
            const auto leaf = [](const auto& it) -> const lab::Argument& { return *it.first; };
            const auto ours = passed[index]->leaves();
            const auto theirs = (*declared)[index].leaves();
            // Padding, or one number in the place of a small struct, is the user's own choice.
            if (ours.size() == theirs.size() &&
                !std::ranges::equal(ours, theirs, fits_declaration, leaf, leaf))
                doubts.push_back(
                    fmt::format("Argument {} of {} is described as {}, and the source reads like {}.",
                                index + 1, facts.name, passed[index]->text(), (*declared)[index].text()));
        }
        return doubts;
    }
    for (std::size_t index = 0; index < std::min(parameters.size(), passed.size()); ++index) {
        const lab::Argument& argument = *passed[index];
        const char kind = parameters[index].kind;
        if (kind == 'b' || argument.role == lab::Argument::Role::structure) continue;
        const bool passes_real = !argument.is_buffer() && is_real(argument);
        if (passes_real != (kind == 'f'))
            doubts.push_back(
                fmt::format("Argument {} of {} is {}, and is described as {}.", index + 1, facts.name,
                            passes_real ? "an integer or a pointer" : "a real number", argument.text()));
    }
    return doubts;
}

std::vector<std::string> faults_in_call(const lab::OwnKernel& kernel, const lab::KernelFacts& facts) {
    std::vector<std::string> faults;
    const auto note_refusal = [&](const auto& check) {
        try {
            check();
        } catch (const InputError& error) {
            faults.push_back(fmt::format("It cannot run: {}.", error.what()));
        }
    };
    note_refusal([&] { check_signature(kernel, facts); });
    if (faults.empty()) faults = doubts_about(kernel, facts);
    note_refusal([&] { kernel.validate(); });
    return faults;
}

}  // namespace pinscope::own
