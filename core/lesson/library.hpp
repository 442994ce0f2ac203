#pragma once

#include "core/lesson/lesson.hpp"

namespace pinscope::lesson {

struct Library {
    std::vector<Lesson> lessons;        ///< In their order.
    std::vector<std::string> problems;  ///< One broken lesson does not hide the others.
};

/// The bundled lessons, those in the user's data folder, and those in the folders that PINSCOPE_LESSONS
/// lists. A later one replaces an earlier one of its name.
Library library();

/// Its programs are then built already, wherever pinscope is.
bool is_bundled(const Lesson& lesson);

/// By its name, or by the path of its folder. Throws InputError, listing the valid names.
Lesson find(const std::string& name_or_folder);

}  // namespace pinscope::lesson
