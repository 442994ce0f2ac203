#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/report/chart.hpp"

// How a lesson's text gets its numbers. All throw InputError for a name that the run did not give.
namespace pinscope::lesson {

struct Value {
    std::optional<double> number{};  ///< With no text either, it was not measured.
    report::Chart::Unit unit = report::Chart::Unit::number;
    std::string text{};

    [[nodiscard]] std::string shown() const;
};

using Values = std::map<std::string, Value, std::less<>>;

/// Names and numbers with + - * / between them, spaced apart and taken from left to right.
Value evaluate(std::string_view expression, const Values& values);
/// Comparisons by < <= == != >= or >, with `and` between them. One with an unmeasured side is false.
bool holds(std::string_view condition, const Values& values);
/// Replaces each {expression}; {{ gives a brace.
std::string fill_in(std::string_view text, const Values& values);

}  // namespace pinscope::lesson
