#include "tests/support/schedule_notation.hpp"

#include "core/base/text.hpp"

namespace pinscope::test {
namespace {

Action action_in(std::string_view text, std::uint32_t line) {
    Action action{.words = {}, .settings = {}, .line = line};
    for (const auto word : split(text, ' ')) {
        if (const auto equals = word.find('='); equals != std::string_view::npos) {
            action.settings.emplace(word.substr(0, equals), word.substr(equals + 1));
        } else if (!word.empty()) {
            action.words.emplace_back(word);
        }
    }
    return action;
}

/// Up to the end of the text, or of the brackets that it is in.
std::vector<Action> read_actions(std::string_view& text, std::uint32_t& lines) {
    std::vector<Action> actions;
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of(",()"), text.size());
        const std::string_view words = trim(text.substr(0, end));
        const char mark = end < text.size() ? text[end] : ',';
        text.remove_prefix(std::min(end + 1, text.size()));
        if (mark == '(') {
            const auto body = read_actions(text, lines);
            for (int left = std::stoi(std::string(words)); left > 0; --left)
                actions.insert(actions.end(), body.begin(), body.end());
        } else if (!words.empty()) {
            actions.push_back(action_in(words, ++lines));
        }
        if (mark == ')') break;
    }
    return actions;
}

}  // namespace

std::uint32_t Action::number(const std::string& key, std::uint32_t usual) const {
    return settings.contains(key) ? static_cast<std::uint32_t>(std::stoul(settings.at(key))) : usual;
}

std::vector<ThreadPlan> parse_schedule(std::string_view text) {
    std::vector<ThreadPlan> threads;
    std::uint32_t lines = 0;
    std::map<std::string, std::uint32_t> first_lines;
    for (std::string_view line : split(text, '\n')) {
        const auto colon = line.find(':');
        if (colon == std::string_view::npos) continue;
        const Action heading = action_in(line.substr(0, colon), 0);
        line.remove_prefix(colon + 1);
        std::uint32_t own_lines = first_lines.try_emplace(heading.words.at(0), lines).first->second;
        threads.push_back({heading, read_actions(line, own_lines)});
        lines = std::max(lines, own_lines);
    }
    return threads;
}

}  // namespace pinscope::test
