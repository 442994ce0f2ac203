#pragma once

#include <set>
#include <string_view>

#include "core/base/text.hpp"

namespace pinscope::advice {

using Names = std::set<std::string_view>;

/// The names in some Python, but for attributes and what its comments say.
inline Names names_in(std::string_view code) {
    Names names;
    for (std::string_view line : split(code, '\n')) {
        line = line.substr(0, line.find('#'));
        for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
            for (end = start; end < line.size() && is_word_character(line[end]);) ++end;
            if (end > start && (start == 0 || line[start - 1] != '.'))
                names.insert(line.substr(start, end - start));
        }
    }
    return names;
}

}  // namespace pinscope::advice
