#pragma once

#include "core/model/lab/own_kernel.hpp"

// Holds the arguments that a user describes against the parameters that the compiler made.
namespace pinscope::own {

/// Those that go into parameters, and not into globals.
std::vector<const lab::Argument*> passed_arguments(const lab::OwnKernel& kernel);

/// Of the PTX entry that the text starts with. None if a declaration cannot be read.
std::optional<std::vector<std::uint32_t>> parameter_sizes_in(std::string_view entry);

/// Throws InputError if their number or a size differs. Unknown parameters pass.
void check_signature(const lab::OwnKernel& kernel, const lab::KernelFacts& facts);
/// Sentences on arguments that have the right size, and seem to be of another type.
std::vector<std::string> doubts_about(const lab::OwnKernel& kernel, const lab::KernelFacts& facts);
/// Sentences on all that would stop a run, or spoil it.
std::vector<std::string> faults_in_call(const lab::OwnKernel& kernel, const lab::KernelFacts& facts);

}  // namespace pinscope::own
