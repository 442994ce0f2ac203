#include "core/advice/imports.hpp"

#include "core/advice/names.hpp"

namespace pinscope::advice {

Imports::Imports(std::span<const std::string_view> lines) {
    constexpr std::string_view keyword = "import ";
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (!(line->starts_with(keyword) || line->starts_with("from ")) || !contains(*line, keyword))
            continue;
        std::string statement(line->substr(0, line->find('#')));
        while (contains(statement, "(") && !contains(statement, ")") && line + 1 != lines.end())
            statement += *++line;
        if (contains(statement, "harness")) continue;
        std::erase_if(statement, [](char letter) { return letter == '(' || letter == ')'; });
        const std::size_t list = statement.find(keyword) + keyword.size();
        for (const auto what : split(std::string_view(statement).substr(list), ',')) {
            if (!trim(what).empty()) all_.push_back({statement.substr(0, list), std::string(trim(what))});
        }
    }
}

std::string Imports::put_before(const std::string& code) const {
    const Names used = names_in(code);
    std::vector<std::string> lines;
    for (const auto& [start, what] : all_) {
        if (!used.contains(std::string_view(what).substr(what.rfind(' ') + 1))) continue;
        if (start.starts_with("from ") && !lines.empty() && lines.back().starts_with(start)) {
            lines.back().append(", ").append(what);
        } else {
            lines.push_back(start + what);
        }
    }
    lines.push_back(code);
    return join(lines, "\n");
}

}  // namespace pinscope::advice
