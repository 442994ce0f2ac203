#pragma once

#include "core/analysis/steps/steps.hpp"
#include "core/model/document.hpp"

namespace pinscope::analysis {

/// Which part of a recording to report on. With both, the steps are counted within the range.
struct Narrowing {
    struct StepNumbers {
        std::size_t first = 0;
        std::optional<std::size_t> last{};  ///< None for all the rest.

        /// "100..110", "7" or "100..". Throws InputError.
        static StepNumbers parse(std::string_view text);
    };

    std::optional<std::string> range{};
    std::optional<StepNumbers> steps{};
    /// Only these findings are looked for, so that no other explains their copies first. Empty for all.
    std::vector<std::string_view> findings{};
};

struct Narrowed {
    format::Recording recording;
    std::optional<Steps> steps;  ///< Those that were asked for.
};

/// The calls that were made in that part, with their work. Throws InputError if there is no such part.
Narrowed narrow(const format::Recording& recording, const Narrowing& narrowing);

}  // namespace pinscope::analysis
