#pragma once

#include <algorithm>

#include "core/model/lab/argument.hpp"

// A user's kernel, and how to call it.
namespace pinscope::lab {

struct OwnKernel {
    std::string name = "kernel.cu";  ///< Of its file, for messages.
    std::string code{};              ///< CUDA source, PTX, a cubin or a fatbin.
    std::string folder{};            ///< Where its #includes are.
    std::string entry{};             ///< May be empty if there is only one.
    std::string grid = "auto";       ///< Enough blocks for n threads.
    std::string block = "256";
    Bytes shared_memory{};
    std::vector<Argument> arguments{};
    Nanos time_limit = std::chrono::seconds(10);  ///< For one pass.

    /// The name of its points. No built-in kernel has a colon.
    [[nodiscard]] std::string label() const { return name + ':' + entry; }
    /// Its arguments and its structs' fields, but for the structs themselves.
    [[nodiscard]] std::vector<const Argument*> leaves() const;
    [[nodiscard]] std::vector<const Argument*> buffers() const;
    /// A size is that of n elements of the first buffer's type.
    [[nodiscard]] std::uint64_t count_for(Bytes size) const;
    /// Throws InputError if it could not be run at any size.
    void validate() const;
    /// Why a pass cannot be cut into pieces that overlap, if its description shows that.
    [[nodiscard]] std::optional<std::string> why_not_in_pieces() const;
    /// A piece starts at a multiple of this many elements, and so on a whole block and a whole element of
    /// each buffer.
    [[nodiscard]] std::uint64_t piece_alignment() const;
};

/// What the compiler made of one kernel.
struct KernelFacts {
    std::string name;
    std::string symbol;
    std::optional<std::uint32_t> registers{};
    std::optional<std::uint32_t> instructions{};  ///< Of machine code, without padding.
    std::optional<std::vector<std::uint32_t>> parameter_sizes{};
    std::string ptx{};
    std::vector<std::string> warnings{};

    /// Any kernel answers to no name at all.
    [[nodiscard]] bool answers_to(const std::string& entry) const {
        return entry.empty() || entry == name || entry == symbol || name.ends_with("::" + entry);
    }
    /// "scale: 14 registers, 21 instructions".
    [[nodiscard]] std::string summary() const;
};

}  // namespace pinscope::lab
