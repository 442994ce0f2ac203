#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "core/model/lab/mode.hpp"

// What a user's kernel is called with. The parsers throw InputError; each text() gives what its parser reads.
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
    enum class Role : std::uint8_t { in, out, inout, scalar, count, structure };
    static constexpr std::array<std::string_view, 6> role_names{"in",     "out",   "inout",
                                                                "scalar", "count", "struct"};

    Role role = Role::in;
    const ElementType* type = &parse_element_type("float");
    Amount length{};             ///< A buffer's elements, or what a count passes.
    std::optional<Mode> mode{};  ///< With none, it takes the mode of each point.
    std::string global{};        ///< The module's pointer that gets its address, in place of a parameter.
    std::string value{};
    std::vector<Argument> fields{};  ///< Of a struct, in order. They are laid out as C does it.

    /// ROLE[:TYPE][[LENGTH]][:MODE][@GLOBAL][=VALUE], such as "out:int[n/4]:mapped" or "scalar:float=2.5";
    /// or "struct{in:float, count:int}".
    static Argument parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    [[nodiscard]] bool is_buffer() const { return role <= Role::inout; }
    [[nodiscard]] bool goes_up() const { return role == Role::in || role == Role::inout; }
    [[nodiscard]] bool comes_down() const { return role == Role::out || role == Role::inout; }
    /// A scalar or a count as the kernel gets it, in the low bytes.
    [[nodiscard]] std::uint64_t bits(std::uint64_t n) const;
    /// What it takes up among the parameters.
    [[nodiscard]] Bytes size() const;
    /// The arguments that are no structs, each with its place from this one's start.
    [[nodiscard]] std::vector<std::pair<const Argument*, Bytes>> leaves() const;
};

/// One to three amounts, with commas between them.
std::array<Amount, 3> parse_extent(std::string_view text);

}  // namespace pinscope::lab
