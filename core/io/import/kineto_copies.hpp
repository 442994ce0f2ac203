#pragma once

#include "core/model/trace.hpp"

namespace pinscope::import {

/// The direction and the host's kind, from "Memcpy HtoD (Pageable -> Device)", ROCm's older
/// "CopyHostToDevice", or Intel's "Memcpy M2D".
trace::Copy copy_named(std::string_view name);

/// From the `kind` of a HIP call; unknown unless it crosses between host and GPU.
trace::Direction direction_of_hip_kind(std::string_view kind);

}  // namespace pinscope::import
