#include "core/lab/user_kernel/guess.hpp"

#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/lab/user_kernel/source.hpp"

namespace pinscope::own {
namespace {

using lab::Argument;
using Guessed = std::optional<std::vector<Argument>>;

/// Stops a struct that holds itself.
constexpr int deepest_guess = 8;
/// More would not fit among a kernel's parameters.
constexpr std::size_t longest_array = 4096;

struct Declaration {
    std::string type;
    std::string name;
    bool is_pointer = false;
    bool is_const = false;
    std::optional<std::size_t> elements{};  ///< 0 if its length is no plain number.
};

Declaration read_declaration(std::string text) {
    Declaration read{.is_pointer = contains(text, "*"),
                     .is_const = contains(text.substr(0, text.find('*')), "const ")};
    text.erase(std::min(text.find('='), text.size()));
    if (const auto open = text.find('['); open != std::string::npos) {
        const auto length = trim(std::string_view(text).substr(open + 1));
        std::from_chars(length.begin(), length.end(), read.elements.emplace(0));
        if (std::ranges::count(text, '[') > 1) read.elements = 0;
        text.erase(open);
    }
    std::ranges::replace(text, '*', ' ');
    std::vector<std::string> words;
    for (const auto word : split(text, ' ')) {
        if (!word.empty() && word != "const" && word != "volatile" && word != "struct" &&
            !word.starts_with("__"))
            words.emplace_back(word);
    }
    if (words.size() > 1) read.name = lower(words.back()), words.pop_back();
    read.type = join(words, " ");
    return read;
}

const lab::ElementType* number_type(std::string_view name) {
    try {
        return &lab::parse_element_type(name);
    } catch (const InputError&) {
        return nullptr;
    }
}

/// float4 is four floats. Null if it is no such type.
std::pair<const lab::ElementType*, std::size_t> vector_type(std::string name) {
    if (name == "dim3") name = "uint3";
    if (name.empty() || name.back() < '1' || name.back() > '4') return {};
    const auto count = static_cast<std::size_t>(name.back() - '0');
    name.pop_back();
    if (name.ends_with("longlong")) name.erase(name.size() - 4);
    return {number_type(name.starts_with('u') ? "unsigned " + name.substr(1) : name), count};
}

/// What stands between the braces of `struct NAME {...}` or `typedef struct {...} NAME`.
std::optional<std::string_view> struct_body(std::string_view code, std::string_view name) {
    constexpr std::string_view keyword = "struct";
    for (auto at = code.find(keyword); at != std::string_view::npos; at = code.find(keyword, at + 1)) {
        const auto open = code.find_first_of("{;)", at);
        const auto close = code.find('}', at);
        if (open >= close || close == std::string_view::npos || code[open] != '{') continue;
        const auto tag = trim(code.substr(at + keyword.size(), open - at - keyword.size()));
        const auto alias = trim(code.substr(close + 1, code.find(';', close) - close - 1));
        const auto body = code.substr(open + 1, close - open - 1);
        if ((tag == name || alias == name) && body.find_first_of("({") == std::string_view::npos) return body;
    }
    return std::nullopt;
}

std::optional<Argument> guess_argument(const Declaration& declared, std::string_view code, int depth);

Guessed guess_fields(std::string_view body, std::string_view code, int depth) {
    std::vector<Argument> fields;
    for (const auto statement : split(body, ';')) {
        if (trim(statement).empty()) continue;
        // In `const float *x, *y`, the second takes its type from the first.
        std::string type;
        for (const auto part : split(statement, ',')) {
            const Declaration declared = read_declaration(type + std::string(part));
            type = (declared.is_const ? "const " : "") + declared.type + ' ';
            const auto field = guess_argument(declared, code, depth);
            const std::size_t count = declared.elements.value_or(1);
            if (!field || count == 0 || count * field->size().count > longest_array) return std::nullopt;
            fields.insert(fields.end(), count, *field);
        }
    }
    return fields.empty() ? Guessed() : fields;
}

Argument guess_number(const lab::ElementType& type, std::string_view name) {
    const bool sounds_like_count = name == "n" || name.starts_with("num") || name.starts_with("len") ||
                                   name.ends_with("count") || name.ends_with("size");
    if (sounds_like_count && type.kind != lab::ElementType::Kind::real)
        return {.role = Argument::Role::count, .type = &type};
    return {.role = Argument::Role::scalar, .type = &type, .value = "1"};
}

std::optional<Argument> guess_argument(const Declaration& declared, std::string_view code, int depth) {
    const auto role = declared.is_const ? Argument::Role::in : Argument::Role::inout;
    if (const auto* type = number_type(declared.type))
        return declared.is_pointer ? Argument{.role = role, .type = type}
                                   : guess_number(*type, declared.name);
    if (const auto [type, count] = vector_type(declared.type); type != nullptr) {
        if (declared.is_pointer) return Argument{.role = role, .type = type, .length = {.factor = count}};
        // Its alignment is stricter than its fields', which only matters inside a struct.
        if (depth > 0 && count % 2 == 0) return std::nullopt;
        return Argument{.role = Argument::Role::structure,
                        .fields = std::vector(count, guess_number(*type, ""))};
    }
    const auto body =
        declared.is_pointer || depth == deepest_guess ? std::nullopt : struct_body(code, declared.type);
    const Guessed fields = body ? guess_fields(*body, code, depth + 1) : std::nullopt;
    if (!fields) return std::nullopt;
    return Argument{.role = Argument::Role::structure, .fields = *fields};
}

}  // namespace

std::vector<Signature> signatures_in(std::string_view source) {
    const std::string text = without_comments(source);
    const std::string_view code = text;
    std::vector<Signature> found;
    for (auto at = code.find("__global__"); at != std::string_view::npos;
         at = code.find("__global__", at + 1)) {
        const auto head = code.substr(at, code.find_first_of("{;", at) - at);
        const auto open = head.rfind('(');
        const auto close = head.rfind(')');
        if (open == std::string_view::npos || close < open || !code.substr(at + head.size()).starts_with('{'))
            continue;
        const auto before = trim(head.substr(0, open));
        Signature& signature =
            found.emplace_back(Signature{std::string(before.substr(before.find_last_of(" )") + 1)), {}});
        for (const auto parameter : split(head.substr(open + 1, close - open - 1), ',')) {
            if (!trim(parameter).empty() && trim(parameter) != "void")
                signature.parameters.emplace_back(trim(parameter));
        }
    }
    return found;
}

Guessed guess_arguments(const Signature& signature, std::string_view source) {
    const std::string code = without_comments(source);
    std::vector<Argument> arguments;
    for (const auto& parameter : signature.parameters) {
        Declaration declared = read_declaration(parameter);
        declared.is_pointer = declared.is_pointer || declared.elements;
        const auto argument = guess_argument(declared, code, 0);
        if (!argument) return std::nullopt;
        arguments.push_back(*argument);
    }
    return arguments;
}

}  // namespace pinscope::own
