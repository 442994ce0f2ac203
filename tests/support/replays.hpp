#pragma once

#include "core/model/document.hpp"

namespace pinscope::test {

/// With no edit every task ends when it did, and the budget's parts fill the steady time.
void expect_faithful(const format::Recording& recording);

}  // namespace pinscope::test
