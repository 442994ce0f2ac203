#include "core/report/boost_offer.hpp"

#include <fmt/format.h>

#include "core/model/boosted_command.hpp"

namespace pinscope::report {

std::vector<std::string> program_of(const format::Recording& recording) {
    const auto words = without_boost(recording.start.command);
    // A private recording has a bare name in their place.
    const bool is_bare_name = words.size() == 1 && !contains(words.front(), "/");
    return recording.is_imported() || is_bare_name ? std::vector<std::string>()
                                                   : std::vector(words.begin(), words.end());
}

std::string command_line(std::string_view command, const std::vector<std::string>& program) {
    return fmt::format("pinscope {} -- {}", command, program.empty() ? "PROGRAM" : as_shell_words(program));
}

void add_boost_offer(Outline& outline, const analysis::RecordingAnalysis& recording,
                     const analysis::Finding& finding) {
    if (!finding.suits_boost()) return;
    const auto program = program_of(recording.recording());
    outline.say(
        fmt::format("Or with no edit: boost can take over {} and send {} through several threads. The first "
                    "command measures what that saves, and the second runs it so.",
                    counted(finding.usage.boostable, "copy", "of these copies"),
                    finding.usage.boostable == 1 ? "it" : "them"));
    outline.code(command_line("try", program) + '\n' + command_line("boost", program));
}

}  // namespace pinscope::report
