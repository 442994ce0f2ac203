#pragma once

#include "core/model/document.hpp"

// What a recording lacks, and what else must be known before its figures are believed.
namespace pinscope::analysis {

/// Why it is incomplete; none if it is not.
std::vector<trace::Note> losses_of(const format::Recording& recording);

/// The processes and commands that failed, each in a sentence.
std::vector<std::string> failed_exits_of(const format::Recording& recording);

/// The losses first, and then all else.
std::vector<trace::Note> warnings_of(const format::Recording& recording);

/// What it could not show, and other things that are good to know, though its figures stand.
std::vector<trace::Note> limits_of(const format::Recording& recording);

/// Of a block's recording: the copies, large enough to have been staged, of memory that was pinned before it.
std::uint64_t copies_of_earlier_blocks(const format::Recording& recording);

}  // namespace pinscope::analysis
