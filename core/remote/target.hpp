#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pinscope::remote {

/// The machine on which work is done.
struct Target {
    std::string host{};  ///< As `ssh` takes it; empty for this machine.
    std::string via{};   ///< A command to put in front there, such as "srun -G1". Quotes group its words.

    [[nodiscard]] bool is_local() const { return host.empty(); }
    bool operator==(const Target&) const = default;
};

/// How a caller follows the way to another machine, and the work there.
struct Watch {
    /// What is being done, and what ssh and the command in front have said.
    std::function<void(const std::string&)> tell{};
    std::function<bool()> should_cancel{};
    /// Whether ssh may ask on the terminal. If not, it asks through SSH_ASKPASS, or fails.
    bool has_terminal = false;

    [[nodiscard]] bool is_cancelled() const { return should_cancel && should_cancel(); }
};

/// Splits at spaces outside quotes, as a shell does, and expands nothing. Throws InputError.
std::vector<std::string> split_words(std::string_view text);

/// Those of ~/.ssh/config and the files that it includes, in their order and without patterns.
std::vector<std::string> configured_hosts();

}  // namespace pinscope::remote
