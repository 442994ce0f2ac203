#pragma once

#include "core/analysis/evidence.hpp"

// What a check may need beyond a capability. Each says why the recording will not do, if it will not.
namespace pinscope::analysis {

class FindingContext;

namespace need {

std::optional<Statement> gpu_work(const FindingContext& context);
/// Every use of pinned memory was seen.
std::optional<Statement> every_use(const FindingContext& context);
/// --guard-reads took too little time to make or hide a finding.
std::optional<Statement> undisturbed_times(const FindingContext& context);
/// The data of most of what was uploaded is known.
std::optional<Statement> comparable_uploads(const FindingContext& context);
std::optional<Statement> host_kinds(const FindingContext& context);
std::optional<Statement> copy_calls(const FindingContext& context);
std::optional<Statement> calls_of_tiny_copies(const FindingContext& context);
std::optional<Statement> calls_of_pinned_copies(const FindingContext& context);

}  // namespace need
}  // namespace pinscope::analysis
