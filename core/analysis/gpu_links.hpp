#pragma once

#include "core/model/lab/machine.hpp"

namespace pinscope::analysis {

/// The fastest link that a GPU of this name is built for; PCIe 4 x16 if the name says nothing.
lab::Link usual_link_of(std::string_view gpu);

}  // namespace pinscope::analysis
