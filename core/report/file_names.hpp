#pragma once

#include <string>
#include <vector>

// What the files behind a report are called in it. No more of a path is shown than is needed.
namespace pinscope::report {

/// "train.pinscope", or "rank0.pinscope +7". Empty for no files.
std::string name_of_files(const std::vector<std::string>& paths);

/// As name_of_files, with as many folders as tell them apart; failing that, a number.
std::vector<std::string> distinct_names(const std::vector<std::vector<std::string>>& sets);

/// A name without the endings that say what kind of file it is.
std::string stem_of(std::string name);

}  // namespace pinscope::report
