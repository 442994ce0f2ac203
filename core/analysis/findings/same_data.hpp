#pragma once

#include "core/analysis/findings/stream_writes.hpp"

namespace pinscope::analysis {

/// Tells which copies carried equal data.
class SameData {
public:
    using Key = std::tuple<trace::Id<trace::Process>, std::uint64_t, Bytes>;

    explicit SameData(const FindingContext& context) : context_(&context), stream_writes_(context) {
        for (const auto& print : context.trace.fingerprints) {
            if (print.moment != trace::Moment::awaited) hashes_[{print.call, print.address}] = &print;
        }
    }

    /// None if the data was not seen, or is so small that it may be equal by chance.
    [[nodiscard]] std::optional<Key> key_of(std::uint32_t row) const {
        const trace::Copy& copy = context_->trace.copies[row];
        const CopyFacts& facts = context_->subject.copies[row];
        const auto hash = hashes_.find({copy.call, facts.host_address});
        if (hash == hashes_.end() || !copy.call || copy.bytes < 4_KiB) return std::nullopt;
        const trace::Fingerprint& print = *hash->second;
        // Where a download into pageable memory does not hold its call, the old bytes were hashed.
        if (print.moment == trace::Moment::arrived && print.time + clock_error < copy.span.end)
            return std::nullopt;
        // A source is hashed as its upload is queued, and work ahead of that may still fill it.
        const Staging* staging = context_->staging_of(row);
        const bool was_staged_first = staging != nullptr && staging->span.start < facts.held.start;
        if (print.moment == trace::Moment::queued && facts.block && !was_staged_first &&
            stream_writes_.may_change(facts.block, {print.end, copy.span.start}))
            return std::nullopt;
        return Key{facts.process, print.hash, copy.bytes};
    }

private:
    const FindingContext* context_;
    StreamWrites stream_writes_;
    std::map<std::pair<trace::Id<trace::Call>, trace::Address>, const trace::Fingerprint*> hashes_;
};

}  // namespace pinscope::analysis
