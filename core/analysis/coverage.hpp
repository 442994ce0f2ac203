#pragma once

#include "core/model/document.hpp"

// What a recording lacks, and what else must be known before its figures are believed.
namespace pinscope::analysis {

/// Why it is incomplete; none if it is not.
std::vector<std::string> losses_of(const format::Recording& recording);

/// The processes and commands that failed, each in a sentence.
std::vector<std::string> failed_exits_of(const format::Recording& recording);

/// The losses first, and then all else.
std::vector<std::string> warnings_of(const format::Recording& recording);

}  // namespace pinscope::analysis
