#pragma once

#include "core/model/stacks.hpp"

namespace pinscope::analysis {

/// For each site of `before`, the site of `after` that is the same line, though it may have moved or been
/// edited. Goes by the line's text, its neighbours, its function, its file's name and, last, its number.
std::vector<trace::Id<trace::Site>> match_sites(const trace::Code& before, const trace::Code& after);

}  // namespace pinscope::analysis
