#include "core/advice/data_flow.hpp"

#include <algorithm>

#include "core/advice/names.hpp"

namespace pinscope::advice {
namespace {

/// Further up, the same name is likely to be another variable.
constexpr std::uint32_t most_lines_up = 60;

struct Assignment {
    std::string_view targets;
    std::string_view value;
};

/// A line that binds no name is all value.
Assignment assignment_in(std::string_view line) {
    line = trim(line.substr(0, line.find('#')));
    if (const auto in = line.find(" in "); line.starts_with("for ") && in != std::string_view::npos)
        return {line.substr(4, in - 4), line.substr(in + 4)};
    if (const auto as = line.rfind(" as "); line.starts_with("with ") && as != std::string_view::npos)
        return {line.substr(as + 4), line.substr(5, as - 5)};
    const auto equals = line.find('=');
    const auto targets = line.substr(0, equals);
    const bool binds = equals != std::string_view::npos && equals > 0 &&
                       !line.substr(equals).starts_with("==") &&
                       !contains("<>!", targets.substr(equals - 1)) &&
                       std::ranges::count(targets, '(') == std::ranges::count(targets, ')');
    return binds ? Assignment{targets, line.substr(equals + 1)} : Assignment{{}, line};
}

}  // namespace

std::map<std::uint32_t, std::string_view> lines_that_feed(const trace::Code& code,
                                                          const trace::Frame& frame) {
    const auto file = code.sources.find(frame.file);
    if (file == code.sources.end()) return {};
    auto line = file->second.find(frame.line);
    if (line == file->second.end()) return {};
    std::map<std::uint32_t, std::string_view> lines{{line->first, line->second}};
    Names taken = names_in(assignment_in(line->second).value);
    while (line != file->second.begin() && (--line)->first + most_lines_up >= frame.line) {
        if (trim(line->second).starts_with("def ")) break;
        const auto [targets, value] = assignment_in(line->second);
        if (std::ranges::none_of(names_in(targets), [&](auto name) { return taken.contains(name); }))
            continue;
        lines.emplace(line->first, line->second);
        taken.merge(names_in(value));
    }
    return lines;
}

}  // namespace pinscope::advice
