#pragma once

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis {

/// Lines whose pageable copies one fix mends.
struct SharedCause {
    enum class Kind : std::uint8_t { one_line, same_memory, same_batch };

    Kind kind = Kind::one_line;
    CopyGroup copies{};
    std::vector<trace::Id<trace::Site>> lines{};
    /// Of the same memory, before or after the steps that copy it: as where weights are first brought to the
    /// host. The fix leaves these as they are.
    std::vector<std::uint32_t> outside_steps{};
};

/// Joins the lines that copy the same host memory, and those that upload the parts of a data loader's batch.
std::vector<SharedCause> shared_causes(const FindingContext& context, const std::vector<CopyGroup>& lines);

}  // namespace pinscope::analysis
