#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {

// It has the cause of pageable-transfer, whose check tells the two apart by what the program meant.
Descriptor async_but_pageable() {
    return {.name = "async-but-pageable",
            .stage = Stage::pin,
            .needs = {need::undisturbed_times},
            .needs_to_be_sure = {need::host_kinds, need::copy_calls},
            .lesson = "still-pageable"};
}

}  // namespace pinscope::analysis::check
