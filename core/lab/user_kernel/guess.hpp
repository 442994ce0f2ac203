#pragma once

#include "core/model/lab/argument.hpp"

// What the text of CUDA source shows of its kernels.
namespace pinscope::own {

struct Signature {
    std::string name;
    std::vector<std::string> parameters;
};

std::vector<Signature> signatures_in(std::string_view source);
/// A pointer to const is an input, any other goes both ways, an integer with a name like n is the count, and
/// other numbers are 1. None if a type is not a number, a vector of them or a struct that the source defines.
std::optional<std::vector<lab::Argument>> guess_arguments(const Signature& signature,
                                                          std::string_view source);

}  // namespace pinscope::own
