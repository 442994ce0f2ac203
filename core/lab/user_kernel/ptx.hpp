#pragma once

#include "core/model/lab/own_kernel.hpp"

namespace pinscope::compile {

/// With their names and their parameters' sizes alone.
std::vector<lab::KernelFacts> kernels_in_ptx(std::string_view ptx);
/// Empty if it is not there.
std::string ptx_of_entry(std::string_view ptx, const std::string& symbol);

/// Whether it can change memory that outlasts it, print, or wait on a clock.
bool has_an_effect(std::string_view entry);
/// Of its 64-bit parameters, those that it never loads.
std::vector<std::size_t> unread_pointers(const lab::KernelFacts& facts);

}  // namespace pinscope::compile
