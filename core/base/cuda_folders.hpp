#pragma once

#include <string>
#include <vector>

namespace pinscope {

/// Where a library of the CUDA toolkit may be, to be tried in turn: its bare name for the loader's own
/// search, and then the folders of each toolkit that the environment, the usual place or the build names.
std::vector<std::string> toolkit_paths(const std::string& library);

}  // namespace pinscope
