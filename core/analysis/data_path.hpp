#pragma once

#include <map>

#include "core/analysis/finding.hpp"
#include "core/analysis/staging.hpp"

// The route that data took between host and GPU, as a trace shows it.
namespace pinscope::analysis {

/// One stage of a route. What the trace does not show is none.
struct Hop {
    std::optional<Bytes> bytes{};
    std::optional<Nanos> time{};
    bool is_inferred = false;
    /// When it was at work, from the path's start, in order and apart. Empty if only totals were kept.
    std::vector<trace::Span> spans{};

    /// How much of its time has passed, from 0 to 1.
    [[nodiscard]] double progress_at(Nanos now) const;
    [[nodiscard]] bool is_at_work(Nanos now) const;
};

/// All that went one way by one route.
struct Leg {
    /// Whose pinned buffer the CPU copies an ordinary array through.
    enum class Stager : std::uint8_t { none, driver, program, framework, boost };

    trace::Direction direction = trace::Direction::unknown;  ///< Unknown if a kernel only got a pointer.
    trace::HostKind kind = trace::HostKind::unknown;
    Stager stager = Stager::none;
    trace::Flavour flavour = trace::Flavour::unknown;  ///< Unknown, too, if there were several.
    std::uint64_t count = 0;                           ///< Of copies, or of launches if it is mapped.
    Hop staging{};
    Hop link{};  ///< A mapped leg's bytes are the link's counters, with protocol overhead.
    /// Those include the read requests of the kernel or of an upload, which go this way too.
    bool counts_requests = false;

    [[nodiscard]] bool is_staged() const { return stager != Stager::none; }
    [[nodiscard]] bool is_mapped() const { return kind == trace::HostKind::mapped; }
};

struct DataPath {
    std::vector<Leg> legs{};  ///< Uploads first.
    std::uint64_t launches = 0;
    Hop kernels{};
    trace::Span extent{};  ///< On the trace's clock.
};

DataPath path_of(const lab::TracedPass& traced);
/// Of all its copies and launches.
DataPath path_of(const Subject& subject);

/// Totals alone, for each finding's line: of its copies and mapped launches, or else of the copies that use
/// the memory which it pinned.
std::map<trace::Id<trace::Site>, DataPath> paths_of(const Subject& subject, std::span<const Finding> findings,
                                                    std::span<const Staging> hidden);

}  // namespace pinscope::analysis
