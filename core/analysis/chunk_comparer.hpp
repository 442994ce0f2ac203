#pragma once

#include <utility>

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// Holds each upload's chunks against those of the last upload of its size at its line, and of the last from
/// its address. It takes the uploads in order of time.
class ChunkComparer {
public:
    explicit ChunkComparer(const trace::Trace& trace) : trace_(&trace) {
        for (const auto& print : trace.fingerprints) {
            if (print.chunks && print.moment == trace::Moment::queued)
                lists_[{print.call, print.address}] = print.chunks;
        }
    }

    /// Against the one that it is more like; none if there is nothing to compare.
    std::optional<double> unchanged_share(const trace::Copy& copy, const CopyFacts& facts) {
        const auto list = lists_.find({copy.call, facts.host_address});
        if (list == lists_.end()) return std::nullopt;
        const auto share_since = [&](trace::Address address) {
            const List last =
                std::exchange(last_[{facts.process, facts.site, copy.bytes, address}], list->second);
            return last ? trace_->chunk_hashes[last].share_equal_to(trace_->chunk_hashes[list->second])
                        : std::nullopt;
        };
        return std::max(share_since(any_address), share_since(facts.host_address));
    }

private:
    using List = trace::Id<trace::ChunkHashes>;
    static constexpr trace::Address any_address = 0;

    const trace::Trace* trace_;
    std::map<std::pair<trace::Id<trace::Call>, trace::Address>, List> lists_;
    std::map<std::tuple<trace::Id<trace::Process>, trace::Id<trace::Site>, Bytes, trace::Address>, List>
        last_;
};

}  // namespace pinscope::analysis
