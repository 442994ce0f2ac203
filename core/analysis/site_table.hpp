#pragma once

#include "core/analysis/staging.hpp"

namespace pinscope::analysis {

/// The copies, or the launches that were given host memory, of one line, direction and buffer.
struct SiteRow {
    trace::Id<trace::Site> site;
    trace::Direction direction = trace::Direction::unknown;
    trace::HostKind host_kind = trace::HostKind::unknown;  ///< `mapped` for launches.
    trace::Flavour flavour = trace::Flavour::unknown;
    trace::Id<trace::Site> buffer_site;  ///< The line that locked the host memory.
    std::optional<trace::PointerRoute> route{};

    std::uint64_t count = 0;
    std::optional<Bytes> bytes{};  ///< Unknown for launches.
    Nanos device_time{};
    Nanos own_time{};  ///< From each copy's staging or call to its end, without waiting for earlier work.
    std::optional<TimeSplit> held{};  ///< Unknown if no call was seen.
    Nanos hidden_staging{};           ///< Of the staging, what a framework did outside the calls.
    std::map<trace::Id<trace::Stack>, std::uint64_t> stacks{};
    bool is_inferred = false;             ///< The line of some copy is that of the thread which caused it.
    trace::Id<trace::CopyShape> shape{};  ///< Of its largest 2D or 3D copy.
    // Of the uploads that followed another of their size at this line, and had their chunks hashed.
    std::uint64_t compared = 0;
    double unchanged_shares = 0;

    /// "pageable", "write-combined", "device", or "mapped (argument)".
    [[nodiscard]] std::string memory_label() const;
};

/// The costliest first. With `within`, only what began on the device in that time.
std::vector<SiteRow> site_table(const Subject& subject, std::span<const Staging> hidden,
                                std::optional<trace::Span> within = std::nullopt);

/// The locked memory of one line and flavour.
struct LedgerRow {
    trace::Id<trace::Site> site;
    trace::Id<trace::Stack> stack;
    trace::Flavour flavour = trace::Flavour::unknown;
    std::vector<trace::Id<trace::HostBlock>> blocks{};
    Bytes bytes{};
    Bytes peak{};
    Bytes used{};  ///< What copies touched, and all of a block that a kernel was given.
    Nanos pinning_time{};
};

struct Ledger {
    std::vector<LedgerRow> rows;                     ///< The largest first.
    std::vector<Bytes> used;                         ///< Of each block.
    std::vector<std::pair<Nanos, Bytes>> over_time;  ///< The total after each change.
    Bytes peak;
};

Ledger ledger_of(const Subject& subject);

}  // namespace pinscope::analysis
