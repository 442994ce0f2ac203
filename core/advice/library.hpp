#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/kinds.hpp"

// Advice, as the programs in resources/advice state it. docs/advice.md gives their form.
namespace pinscope::advice {

/// Topics beside the findings' ids: the GPU idles while the host works, and the run is bound by its launches.
inline constexpr std::string_view idle_topic = "idle";
inline constexpr std::string_view launches_topic = "launches";

enum class Fact : std::uint8_t { upload, download, blocks, pageable, goes_back_up, same_source, own_call };

struct Condition {
    enum class Kind : std::uint8_t {
        fact,
        topic,
        call,     ///< The driver's function.
        through,  ///< A frame between the user's line and the call, which only picks the form of the code.
        often,    ///< A frame in which the GPU idles about as often, at the same line.
        // Each of these shows that a library is at work.
        inside,  ///< A frame between the user's line and the call.
        stack,   ///< Any frame.
        fed_by,  ///< A frame that was called by a line whose result the user's line takes.
        line,    ///< The text of the user's line, or of a line whose result it takes.
        range    ///< The name of a range, where the trace has no source.
    };

    Kind kind = Kind::fact;
    bool is_negated = false;
    Fact fact{};
    std::string pattern{};
};

/// Holds if each of its clauses has one condition that holds.
using Conditions = std::vector<std::vector<Condition>>;

struct Sentences {
    Conditions when;
    std::string text;
};

struct Piece {
    std::string name{};  ///< Of the function that holds its code.
    std::vector<std::string> topics{};
    Conditions when{};
    bool is_preferred = false;  ///< The next piece is for those who cannot follow it.
    std::vector<Sentences> words{};
    std::string code{};  ///< With the imports that it needs.
};

struct Library {
    std::string file{};
    std::string name{};
    trace::Framework framework = trace::Framework::cpp;
    /// Frames of the functions that a user calls in order to copy.
    std::vector<std::string> copy_calls{};
    std::vector<Piece> pieces{};
};

/// Throws Error, naming the line that is at fault.
Library read_library(std::string file, std::string_view program);

/// Those that are built in.
std::span<const Library> libraries();

}  // namespace pinscope::advice
