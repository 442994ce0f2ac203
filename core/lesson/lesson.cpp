#include "core/lesson/lesson.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pinscope::lesson {
namespace {

constexpr std::array directives{"choice", "code", "run", "output", "table", "transfers", "bars",      "bar",
                                "sweep",  "ptx",  "if",  "else",   "lead",  "path",      "break-even"};

void apply_setting(Lesson& lesson, std::string_view line) {
    const auto colon = std::min(line.find(':'), line.size());
    const std::string key = lower(trim(line.substr(0, colon)));
    const auto value = trim(line.substr(std::min(colon + 1, line.size())));
    if (key == "order") {
        if (std::from_chars(value.begin(), value.end(), lesson.order).ec != std::errc())
            throw InputError("the order must be a number");
    } else if (key == "link") {
        lesson.measures_link = lower(value) == "yes";
    } else if (key == "boost") {
        lesson.boosts = lower(value) == "yes";
    } else if (key == "lab") {
        const auto lists = split(value, ';');
        if (lists.size() != 3) throw InputError("write it as lab: KERNELS; MODES; SIZES");
        lesson.lab = {.kernels = lab::parse_kernels(lists[0]),
                      .modes = lab::parse_modes(lists[1]),
                      .sizes = lab::parse_sizes(lists[2])};
    } else {
        throw InputError(
            "before the first ## step, only order:, link:, boost: and lab: may follow the # question");
    }
}

Item item_from(std::string_view line, int number) {
    if (!line.starts_with('@')) return {.text = std::string(line), .line = number};
    const auto end = std::min(line.find_first_of(" \t:"), line.size());
    const auto directive = line.substr(1, end - 1);
    if (std::ranges::count(directives, directive) == 0)
        throw InputError(fmt::format("unknown @{}: choose from {}", directive, fmt::join(directives, ", ")));
    return {std::string(directive), std::string(trim(line.substr(end))), number};
}

/// A directive that takes no text ends with its line, or the sentence under it would be lost.
bool goes_on_in(const Item& item, std::string_view line) {
    constexpr std::array with_a_name{"output", "table", "transfers", "sweep", "ptx", "path", "break-even"};
    if (line.starts_with('@') || item.directive == "run" || item.directive == "code") return false;
    if (std::ranges::count(with_a_name, item.directive) > 0) return item.text.empty();
    const bool is_in_braces = std::ranges::count(item.text, '{') > std::ranges::count(item.text, '}');
    return !item.directive.empty() || is_in_braces || !(line.starts_with("- ") || line.starts_with("* "));
}

}  // namespace

std::filesystem::path Lesson::file(std::string_view file_name) const {
    std::error_code problem;
    return std::filesystem::exists(folder / file_name, problem) ? folder / file_name
                                                                : std::filesystem::path();
}

std::size_t Lesson::run_step() const {
    return static_cast<std::size_t>(
        std::ranges::find_if(steps, [](const Step& step) { return step.has("run"); }) - steps.begin());
}

void Lesson::fail(int line, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", (folder / "lesson.md").string(), line, cause));
}

Lesson load(const std::filesystem::path& folder) {
    const auto place = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
    Lesson lesson{.name = place.filename(), .folder = place};
    const std::string text = as_plain_text(read_file(place / "lesson.md"));
    int number = 0;
    bool continues = false;
    for (const auto untrimmed : split(text, '\n')) {
        const auto line = trim(untrimmed);
        ++number;
        const bool may_join = std::exchange(continues, !line.empty() && !line.starts_with('#'));
        try {
            if (line.empty()) continue;
            if (line.starts_with("## ")) {
                lesson.steps.push_back({.title = std::string(trim(line.substr(3)))});
            } else if (line.starts_with("# ")) {
                lesson.question = trim(line.substr(2));
            } else if (lesson.steps.empty()) {
                apply_setting(lesson, line);
            } else if (auto& items = lesson.steps.back().items; may_join && goes_on_in(items.back(), line)) {
                items.back().text.append(items.back().text.empty() ? "" : " ").append(line);
            } else {
                items.push_back(item_from(line, number));
            }
        } catch (const InputError& error) {
            lesson.fail(number, error.what());
        }
    }
    if (lesson.question.empty() || lesson.steps.empty())
        lesson.fail(1, "a lesson needs a # question, and at least one ## step");
    return lesson;
}

}  // namespace pinscope::lesson
