#pragma once

#include <string>
#include <vector>

namespace pinscope {

/// Where a library of the CUDA toolkit may be, to be tried in turn: its bare name for the loader's own
/// search, and then the folders of each toolkit that the environment, the usual place or the build names.
/// Each place is tried for all the names before the next, so that the toolkit that the user chose wins.
std::vector<std::string> toolkit_paths(const std::vector<std::string>& names);

}  // namespace pinscope
