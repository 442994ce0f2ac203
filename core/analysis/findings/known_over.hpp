#pragma once

#include <map>

#include "core/model/trace.hpp"

namespace pinscope::analysis {

/// When a program could first know that a copy was over.
///
/// The GPU's clock may drift from the CPU's. So a wait that names the copy counts whatever the clocks say.
class KnownOver {
public:
    explicit KnownOver(const trace::Trace& trace);

    /// Nanos::max() if nothing ever told it.
    [[nodiscard]] Nanos time_of(const trace::Copy& copy) const;

private:
    struct Wait {
        Nanos covers_until;  ///< It is for the work that was queued by then.
        Nanos over;          ///< The first return of this wait and those that cover more.
    };
    using Waits = std::vector<Wait>;

    void add_returns();
    void add_named_waits();

    const trace::Trace* trace_;
    std::vector<std::vector<Nanos>> returns_;  ///< By process, of every call that may have waited.
    std::map<trace::Id<trace::Stream>, Waits> by_stream_;
    std::map<std::pair<trace::Id<trace::Process>, std::uint32_t>, Waits> by_context_;
};

}  // namespace pinscope::analysis
