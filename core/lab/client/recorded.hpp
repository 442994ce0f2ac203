#pragma once

#include "core/model/lab/results.hpp"

namespace pinscope::sweep {

/// The sweep of every kernel and mode that comes with pinscope, marked as bundled.
lab::Run bundled_run();

/// The points of `run` that the plan asks for; those it lacks become skips.
/// Throws InputError, saying what it does have, if it has none of them.
lab::Run pick(const lab::Run& run, const lab::Plan& plan);

}  // namespace pinscope::sweep
