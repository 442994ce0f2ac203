#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope {

/// Finds an entry by its `name`, whatever the case, with _ for -. Throws InputError, listing the valid names.
const auto& find_by_name(const auto& entries, std::string_view text, const std::string& what) {
    std::string wanted = lower(trim(text));
    std::ranges::replace(wanted, '_', '-');
    std::vector<std::string> names;
    for (const auto& entry : entries) {
        if (entry.name == wanted) return entry;
        names.emplace_back(entry.name);
    }
    throw InputError("unknown " + what + " '" + std::string(text) + "': choose from " + join(names, ", "));
}

}  // namespace pinscope
