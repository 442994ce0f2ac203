#pragma once

#include "core/analysis/finding.hpp"

// Turns the analysis's statements into sentences. Each is a line in a file of wording/:
//
//     sent-before: {copies} sent {bytes} in {trips:round trip|round trips}.
//
// It goes on in lines that are indented. A fact is written with its unit, and a count may take a noun.
namespace pinscope::report {

/// Throws std::logic_error if the statement has no wording, or lacks a fact that its wording names.
std::string words_of(const trace::Trace& trace, const analysis::Statement& statement);
std::string words_of(const trace::Trace& trace, const analysis::Note& note);

struct FindingWords {
    std::string summary;
    std::vector<std::string> evidence;
    std::string detail;  ///< Goes before the advice; may be empty.
};

FindingWords words_of(const trace::Trace& trace, const analysis::Finding& finding);

/// "a.py:1, a.py:2, a.py:3 and 40 more lines".
std::string some_lines(const trace::Trace& trace, std::span<const trace::Id<trace::Site>> sites);

/// All the files, built in.
std::string_view wording_text();

}  // namespace pinscope::report
