#pragma once

#include "core/advice/choice.hpp"
#include "core/analysis/copy_facts.hpp"
#include "core/analysis/finding.hpp"

namespace pinscope::advice {

struct FindingAdvice {
    trace::Id<trace::Frame> library_frame;
    /// The best first. Where the framework has no way of its own, they are those for C++.
    std::vector<Fix> fixes;
};

FindingAdvice advice_for(const analysis::Subject& subject, const analysis::Finding& finding);

/// As `choose`, but failing that the advice for C++.
std::vector<Fix> fixes_for(const trace::Code& code, Situation situation);

}  // namespace pinscope::advice
