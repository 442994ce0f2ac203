#pragma once

#include <algorithm>
#include <vector>

#include "core/model/lab/machine.hpp"

namespace pinscope::lab {

struct Check {
    /// A warning limits what can be measured; a failure prevents measuring.
    enum class Status : std::uint8_t { ok, warning, failed };

    std::string id;
    Status status = Status::ok;
    std::string text;
};

/// What this machine can measure.
struct Diagnosis {
    std::vector<Machine> gpus;
    std::vector<Check> checks;

    [[nodiscard]] const Check* first_failure() const {
        const auto found = std::ranges::find(checks, Check::Status::failed, &Check::status);
        return found != checks.end() ? &*found : nullptr;
    }
};

}  // namespace pinscope::lab
