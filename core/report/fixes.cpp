#include "core/report/fixes.hpp"

#include <algorithm>
#include <optional>

#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

/// A section is a comment "fix: ID ID", comments that say it in words, and the code up to an empty line.
std::optional<Fix> section_of(std::string_view program, std::string_view finding) {
    const auto lines = split(program, '\n');
    const auto comment_in = [](std::string_view line) -> std::optional<std::string_view> {
        line = trim(line);
        if (!line.starts_with("# ") && !line.starts_with("// ")) return std::nullopt;
        return line.substr(line.find(' ') + 1);
    };
    auto line = std::ranges::find_if(lines, [&](std::string_view text) {
        const auto comment = comment_in(text);
        return comment && comment->starts_with("fix: ") &&
               std::ranges::count(split(*comment, ' '), finding) > 0;
    });
    if (line == lines.end()) return std::nullopt;
    const std::size_t indent = line->find_first_not_of(' ');
    Fix fix;
    for (++line; line != lines.end() && comment_in(*line); ++line)
        fix.words.append(fix.words.empty() ? "" : " ").append(*comment_in(*line));
    for (; line != lines.end() && line->size() > indent; ++line)
        fix.code.append(fix.code.empty() ? "" : "\n").append(line->substr(indent));
    return fix;
}

}  // namespace

Fix fix_for(std::string_view finding, trace::Framework framework) {
    if (auto own = section_of(fixes_program(framework), finding)) return *own;
    Fix general = section_of(fixes_program(trace::Framework::cpp), finding).value_or(Fix{});
    general.words = std::string(trace::name(framework)) +
                    " does not do this by itself, so look in the native code under it. " + general.words;
    return general;
}

Fix fix_for(const analysis::Finding& finding, const std::string& detail) {
    Fix fix = fix_for(finding.id, finding.framework);
    if (!detail.empty()) fix.words.insert(0, detail + ' ');
    return fix;
}

}  // namespace pinscope::report
