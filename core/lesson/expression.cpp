#include "core/lesson/expression.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace pinscope::lesson {
namespace {

using Unit = report::Chart::Unit;

Value operand(std::string_view word, const Values& values) {
    if (double number = 0; std::from_chars(word.begin(), word.end(), number).ptr == word.end())
        return {number};
    if (const auto found = values.find(word); found != values.end()) return found->second;
    if (values.empty()) throw InputError(fmt::format("'{}' is used before the step with @run", word));
    std::vector<std::string> alike;
    for (const auto& [name, value] : values) {
        if (name.starts_with(word.substr(0, word.find('.')))) alike.push_back(name);
    }
    throw InputError(
        fmt::format("the run gave no '{}'{}", word, alike.empty() ? "" : ": it gave " + join(alike, ", ")));
}

Value combine(const Value& left, std::string_view sign, const Value& right) {
    if (sign.size() != 1 || !contains("+-*/", sign))
        throw InputError(fmt::format("'{}' is not one of + - * /", sign));
    if (!left.number || !right.number || (sign == "/" && *right.number == 0)) return {};
    const double a = *left.number;
    const double b = *right.number;
    if (sign == "/") return {a / b, right.unit == Unit::number ? left.unit : Unit::number};
    const Unit unit = std::max(left.unit, right.unit);
    if (sign == "*") return {a * b, unit};
    return {sign == "+" ? a + b : a - b, unit};
}

bool comparison_holds(std::string_view comparison, const Values& values) {
    for (const std::string_view sign : {" <= ", " >= ", " == ", " != ", " < ", " > "}) {
        const auto at = comparison.find(sign);
        if (at == std::string_view::npos) continue;
        const auto left = evaluate(comparison.substr(0, at), values).number;
        const auto right = evaluate(comparison.substr(at + sign.size()), values).number;
        if (!left || !right) return false;
        if (sign == " != ") return *left != *right;
        return (contains(sign, "<") && *left < *right) || (contains(sign, "=") && *left == *right) ||
               (contains(sign, ">") && *left > *right);
    }
    throw InputError(
        fmt::format("'{}' compares nothing: write it like right.copies == 0, with the spaces", comparison));
}

}  // namespace

std::string Value::shown() const {
    if (!number) return text.empty() ? "not measured" : text;
    const double size = std::min(std::abs(*number), 1e18);
    std::string amount = size == std::floor(size) ? fmt::format("{:.0f}", size) : format_number(size);
    if (unit == Unit::bytes) amount = format_bytes({static_cast<std::uint64_t>(size)});
    if (unit == Unit::nanoseconds) amount = format_duration(Nanos(std::llround(size)));
    return (*number < 0 ? "-" : "") + amount;
}

Value evaluate(std::string_view expression, const Values& values) {
    auto words = split(trim(expression), ' ');
    std::erase(words, "");
    if (words.size() % 2 == 0) throw InputError(fmt::format("'{}' is not a whole expression", expression));
    Value result = operand(words.front(), values);
    for (std::size_t at = 1; at < words.size(); at += 2)
        result = combine(result, words[at], operand(words[at + 1], values));
    return result;
}

bool holds(std::string_view condition, const Values& values) {
    constexpr std::string_view joiner = " and ";
    const auto at = condition.find(joiner);
    const bool first = comparison_holds(condition.substr(0, at), values);
    return (at == std::string_view::npos || holds(condition.substr(at + joiner.size()), values)) && first;
}

std::string fill_in(std::string_view text, const Values& values) {
    std::string filled;
    for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
        filled += text.substr(0, open);
        const bool is_brace = text.substr(open).starts_with("{{");
        const auto close = is_brace ? open + 1 : text.find('}', open);
        if (close == std::string_view::npos) throw InputError("a { is not closed");
        filled += is_brace ? "{" : evaluate(text.substr(open + 1, close - open - 1), values).shown();
        text.remove_prefix(close + 1);
    }
    return filled.append(text);
}

}  // namespace pinscope::lesson
