#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "core/model/lab/mode.hpp"

// A user's kernel, and how to call it. The parsers throw InputError; each text() gives what its parser reads.
namespace pinscope::lab {

/// A number that may depend on the element count: "100", "n", "2*n" or "n/256", which rounds up.
struct Amount {
    std::uint64_t factor = 1;
    bool is_of_n = true;
    std::uint64_t divisor = 1;

    static Amount parse(std::string_view text);
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::uint64_t at(std::uint64_t n) const;
    bool operator==(const Amount&) const = default;
};

struct ElementType {
    enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };
    std::string_view name;
    Bytes size;
    Kind kind;
};

std::span<const ElementType> element_types();
/// Also by C's names, such as "unsigned int" or "size_t".
const ElementType& parse_element_type(std::string_view text);

struct Argument {
    enum class Role : std::uint8_t { in, out, inout, scalar, count };
    static constexpr std::array<std::string_view, 5> role_names{"in", "out", "inout", "scalar", "count"};

    Role role = Role::in;
    const ElementType* type = &parse_element_type("float");
    Amount length{};             ///< A buffer's elements, or what a count passes.
    std::optional<Mode> mode{};  ///< With none, it takes the mode of each point.
    std::string global{};        ///< The module's pointer that gets its address, in place of a parameter.
    std::string value{};

    /// ROLE[:TYPE][[LENGTH]][:MODE][@GLOBAL][=VALUE], such as "out:int[n/4]:mapped" or "scalar:float=2.5".
    static Argument parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    [[nodiscard]] bool is_buffer() const { return role <= Role::inout; }
    [[nodiscard]] bool goes_up() const { return role == Role::in || role == Role::inout; }
    [[nodiscard]] bool comes_down() const { return role == Role::out || role == Role::inout; }
    /// A scalar or a count as the kernel gets it, in the low bytes.
    [[nodiscard]] std::uint64_t bits(std::uint64_t n) const;
};

/// One to three amounts, with commas between them.
std::array<Amount, 3> parse_extent(std::string_view text);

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
    /// A size is that of n elements of the first buffer's type.
    [[nodiscard]] std::uint64_t count_for(Bytes size) const;
    /// Throws InputError if it could not be run at any size.
    void validate() const;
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
