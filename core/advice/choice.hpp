#pragma once

#include <set>

#include "core/advice/library.hpp"
#include "core/model/stacks.hpp"

namespace pinscope::advice {

/// All that decides which advice fits.
struct Situation {
    std::string_view topic;
    trace::Framework framework = trace::Framework::cpp;
    std::set<Fact> facts{};
    std::string_view call{};
    std::vector<trace::Id<trace::Stack>> stacks{};
    std::vector<std::string_view> ranges{};
    std::vector<trace::Id<trace::Stack>> often{};  ///< See Condition::Kind::often.
};

/// A piece of advice, worded for one situation.
struct Fix {
    const Library* library = nullptr;
    const Piece* piece = nullptr;
    std::string words;
    bool knows_the_library = false;  ///< It was chosen for a library that is at work, not for the framework.

    /// "torch/upload_once".
    [[nodiscard]] std::string id() const;
};

/// The pieces of one library that fit, in its order. A library that is seen at work goes before the
/// framework's general advice, and the outermost before those that it calls, whose settings are out of reach.
std::vector<Fix> choose(const trace::Code& code, const Situation& situation,
                        std::span<const Library> known = libraries());

}  // namespace pinscope::advice
