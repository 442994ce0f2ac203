#pragma once

#include <QWidget>
#include <string>
#include <vector>

namespace pinscope::test {

/// Describes whatever is cut off, or lies over something else, among the visible widgets.
std::vector<std::string> overflows_in(const QWidget& window);

/// The visible widgets that take the keyboard, and that a screen reader could not name.
std::vector<std::string> unnamed_in(const QWidget& window);

}  // namespace pinscope::test
