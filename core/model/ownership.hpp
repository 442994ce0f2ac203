#pragma once

#include <string_view>

#include "core/model/kinds.hpp"

// Whose code a file is, as far as its path tells.
namespace pinscope::trace {

/// By a folder or a library that has a framework's name; C++ if there is none.
Framework framework_at(std::string_view path);

/// Whether a top-level Python package is a GPU framework, or part of one.
bool is_framework_package(std::string_view name);

Owner owner_of_python_file(std::string_view path);
/// `source` is empty without debug information.
Owner owner_of_native_code(std::string_view module, std::string_view source);

}  // namespace pinscope::trace
