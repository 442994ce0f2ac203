#include "core/model/lab/argument.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <map>

#include "core/base/names.hpp"

namespace pinscope::lab {
namespace {

using NumberKind = ElementType::Kind;

constexpr std::array<ElementType, 10> all_types{{{"float", 4_B, NumberKind::real},
                                                 {"double", 8_B, NumberKind::real},
                                                 {"int8", 1_B, NumberKind::signed_integer},
                                                 {"uint8", 1_B, NumberKind::unsigned_integer},
                                                 {"int16", 2_B, NumberKind::signed_integer},
                                                 {"uint16", 2_B, NumberKind::unsigned_integer},
                                                 {"int32", 4_B, NumberKind::signed_integer},
                                                 {"uint32", 4_B, NumberKind::unsigned_integer},
                                                 {"int64", 8_B, NumberKind::signed_integer},
                                                 {"uint64", 8_B, NumberKind::unsigned_integer}}};

template <class Number>
std::optional<Number> number_from(std::string_view text) {
    text = trim(text);
    Number value{};
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
    return problem == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Takes what follows the mark off the end of the text.
std::optional<std::string_view> cut_from(std::string_view& text, char mark) {
    const auto at = text.find(mark);
    if (at == std::string_view::npos) return std::nullopt;
    const auto rest = trim(text.substr(at + 1));
    text = trim(text.substr(0, at));
    return rest;
}

std::optional<std::uint64_t> bits_of(const ElementType& type, std::string_view text) {
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * type.size.count);
    if (type.kind == NumberKind::unsigned_integer) {
        const auto value = number_from<std::uint64_t>(text);
        return value <= most ? value : std::nullopt;
    }
    if (type.kind == NumberKind::signed_integer) {
        const auto value = number_from<std::int64_t>(text);
        const auto top = static_cast<std::int64_t>(most / 2);
        return value && *value <= top && *value >= -top - 1
                   ? std::optional(static_cast<std::uint64_t>(*value))
                   : std::nullopt;
    }
    const auto value = number_from<double>(
        text.ends_with('f') && !text.ends_with("inf") ? text.substr(0, text.size() - 1) : text);
    if (!value) return std::nullopt;
    return type.size == 8_B ? std::bit_cast<std::uint64_t>(*value)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(*value));
}

/// Deeper than any real struct, and shallow enough for the stack.
constexpr int deepest_struct = 16;

/// "in:float, struct{count:int, scalar=1}" is two.
std::vector<Argument> parse_fields(std::string_view text) {
    std::vector<Argument> fields;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const char letter = at < text.size() ? text[at] : ',';
        depth += static_cast<int>(letter == '{') - static_cast<int>(letter == '}');
        if (depth < 0 || depth > deepest_struct) break;
        if (depth > 0 || (letter != ',' && letter != ';')) continue;
        if (const auto field = trim(text.substr(start, at - start)); !field.empty())
            fields.push_back(Argument::parse(field));
        start = at + 1;
    }
    if (depth != 0 || fields.empty())
        throw InputError(fmt::format(
            "'{}' is not a struct's fields: write them like struct{{in:float, out:float, count:int}}", text));
    for (const Argument& field : fields) {
        if (!field.global.empty())
            throw InputError(fmt::format("'{}' is a struct's field, and cannot be a global", field.text()));
    }
    return fields;
}

Bytes alignment_of(const Argument& argument) {
    return std::ranges::max(argument.leaves(), {}, [](const auto& leaf) { return leaf.first->size(); })
        .first->size();
}

}  // namespace

Amount Amount::parse(std::string_view text) {
    const auto number = [&](std::string_view digits) {
        const auto value = number_from<std::uint32_t>(digits);
        if (value.value_or(0) == 0)
            throw InputError(fmt::format("'{}' is not an amount: write it like 100, n, 2*n or n/256", text));
        return *value;
    };
    Amount amount;
    std::string_view rest = trim(text);
    if (const auto below = cut_from(rest, '/')) amount.divisor = number(*below);
    if (const auto second = cut_from(rest, '*')) {
        if (rest != "n" && *second != "n") number("");
        amount.factor = number(rest == "n" ? *second : rest);
    } else if (rest != "n") {
        amount.factor = number(rest);
        amount.is_of_n = false;
    }
    return amount;
}

std::string Amount::text() const {
    const std::string of_n = factor == 1 ? "n" : fmt::format("{}*n", factor);
    return (is_of_n ? of_n : std::to_string(factor)) + (divisor == 1 ? "" : fmt::format("/{}", divisor));
}

std::uint64_t Amount::at(std::uint64_t n) const {
    // Far past any memory, and still safe to turn into bytes and add up.
    constexpr std::uint64_t most = std::uint64_t{1} << 52U;
    return divide_up(is_of_n ? std::min(n, most / factor) * factor : factor, divisor);
}

std::span<const ElementType> element_types() {
    return all_types;
}

const ElementType& parse_element_type(std::string_view text) {
    static const std::map<std::string, std::string_view, std::less<>> c_names{
        {"char", "int8"},
        {"signed char", "int8"},
        {"unsigned char", "uint8"},
        {"bool", "uint8"},
        {"short", "int16"},
        {"unsigned short", "uint16"},
        {"int", "int32"},
        {"unsigned", "uint32"},
        {"unsigned int", "uint32"},
        {"uint", "uint32"},
        {"long", "int64"},
        {"long long", "int64"},
        {"unsigned long", "uint64"},
        {"unsigned long long", "uint64"},
        {"size_t", "uint64"},
        {"std::size_t", "uint64"},
        {"float32", "float"},
        {"float64", "double"}};
    text = trim(text);
    if (const auto known = c_names.find(text); known != c_names.end()) text = known->second;
    return find_by_name(all_types, text.ends_with("_t") ? text.substr(0, text.size() - 2) : text, "type");
}

Argument Argument::parse(std::string_view text) {
    Argument argument;
    std::string_view rest = trim(text);
    if (const std::string_view word = role_names.back(); lower(rest).starts_with(word)) {
        rest = trim(rest.substr(word.size()));
        if (!rest.starts_with('{') || !rest.ends_with('}'))
            throw InputError(fmt::format(
                "'{}' needs its fields in braces, as in struct{{in:float, out:float, count:int}}", text));
        return {.role = Role::structure, .fields = parse_fields(rest.substr(1, rest.size() - 2))};
    }
    const auto value = cut_from(rest, '=');
    const auto global = cut_from(rest, '@');
    std::string fields(rest);
    if (auto inside = cut_from(rest, '[')) {
        const auto after = cut_from(*inside, ']');
        if (!after) throw InputError(fmt::format("the argument '{}' lacks a ]", text));
        argument.length = Amount::parse(*inside);
        fields = std::string(rest).append(*after);
    }
    const auto parts = split(fields, ':');
    const auto* role = std::ranges::find(role_names, lower(trim(parts.front())));
    if (role == role_names.end() || parts.size() > 3) {
        throw InputError(
            fmt::format("'{}' is not an argument. Start it with {}, as in in:float, out:int[n/4]:mapped, "
                        "scalar:float=2.5 or count:int",
                        text, fmt::join(role_names, ", ")));
    }
    argument.role = static_cast<Role>(role - role_names.begin());
    argument.type = &parse_element_type(argument.role == Role::count ? "int32" : "float");
    if (parts.size() > 1) argument.type = &parse_element_type(parts[1]);
    if (parts.size() > 2) argument.mode = parse_mode(parts[2]);
    argument.global = global.value_or("");
    argument.value = value.value_or("");
    if (!argument.is_buffer() && (global || argument.mode))
        throw InputError(fmt::format("in '{}', only a buffer can have a mode or a global", text));
    if (value.has_value() != (argument.role == Role::scalar))
        throw InputError(fmt::format(
            "in '{}': a scalar needs a value, as in scalar:float=2.5, and nothing else takes one", text));
    if (value) static_cast<void>(argument.bits(1));
    return argument;
}

std::string Argument::text() const {
    if (role == Role::structure) {
        std::vector<std::string> texts(fields.size());
        std::ranges::transform(fields, texts.begin(), &Argument::text);
        return "struct{" + join(texts, ",") + '}';
    }
    return fmt::format("{}:{}{}{}{}{}", role_names.at(static_cast<std::size_t>(role)), type->name,
                       length == Amount{} ? "" : '[' + length.text() + ']',
                       mode ? ':' + std::string(name(*mode)) : "", global.empty() ? "" : '@' + global,
                       role == Role::scalar ? '=' + value : "");
}

std::uint64_t Argument::bits(std::uint64_t n) const {
    const std::string number = role == Role::count ? std::to_string(length.at(n)) : value;
    const auto packed = bits_of(*type, number);
    if (!packed) throw InputError(fmt::format("'{}' does not fit the type {}", number, type->name));
    return *packed;
}

Bytes Argument::size() const {
    if (role != Role::structure) return is_buffer() ? Bytes{sizeof(std::uint64_t)} : type->size;
    Bytes end;
    for (const Argument& field : fields) end = round_up(end, alignment_of(field)) + field.size();
    return round_up(end, alignment_of(*this));
}

std::vector<std::pair<const Argument*, Bytes>> Argument::leaves() const {
    if (role != Role::structure) return {{this, 0_B}};
    std::vector<std::pair<const Argument*, Bytes>> all;
    Bytes place;
    for (const Argument& field : fields) {
        place = round_up(place, alignment_of(field));
        for (const auto& [leaf, offset] : field.leaves()) all.emplace_back(leaf, place + offset);
        place += field.size();
    }
    return all;
}

std::array<Amount, 3> parse_extent(std::string_view text) {
    std::string list(text);
    std::ranges::replace(list, 'x', ',');
    const auto parts = split(list, ',');
    if (parts.size() > 3) throw InputError(fmt::format("'{}' has more than three dimensions", text));
    std::array<Amount, 3> extent;
    extent.fill({.is_of_n = false});
    std::ranges::transform(parts, extent.begin(), Amount::parse);
    return extent;
}

}  // namespace pinscope::lab
