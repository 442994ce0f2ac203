#pragma once

#include "core/analysis/analysis.hpp"
#include "core/analysis/run_change.hpp"

namespace pinscope::analysis {

struct FindingChange {
    /// `unknown`: it is gone, but the later run could not be checked for it, ended early, or copies as
    /// before. Or it is only in the later run, and the earlier could not show it.
    enum class Status : std::uint8_t { fixed, appeared, remains, unknown };

    Status status = Status::fixed;
    std::optional<Finding> before{};
    std::optional<Finding> after{};
    trace::Id<trace::Site> site_after{};
    std::string hidden_by{};          ///< The earlier run's finding that took the same copies.
    std::optional<Nanos> realised{};  ///< Known only if no other finding with a saving was fixed.

    [[nodiscard]] const std::string& id() const { return (before ? before : after)->id; }
    [[nodiscard]] bool is_beyond_baseline() const { return status == Status::unknown && !before; }
};

struct LineChange {
    struct Side {
        trace::Id<trace::Site> site;
        std::uint64_t copies = 0;
        Bytes bytes;
        Nanos held{};
    };
    Side before;
    Side after;
};

struct PointChange {
    lab::Case asked;
    double gb_per_s_before = 0;
    double gb_per_s_after = 0;
    std::string verdict;  ///< "faster", "slower" or "level".
};

struct Comparison {
    Analysis before;
    Analysis after;
    std::string headline{};
    std::vector<std::string> warnings{};
    std::vector<FindingChange> findings{};
    std::vector<LineChange> lines{};
    std::optional<Nanos> predicted{};  ///< For what was fixed.
    std::optional<RunChange> time{};
    std::vector<PointChange> points{};

    /// In a run that got slower, a finding that is no longer there was not fixed.
    [[nodiscard]] const char* word_for_fixed() const { return time && time->is_slower() ? "gone" : "fixed"; }
    [[nodiscard]] std::optional<Nanos> realised() const {
        return time ? std::optional(time->saved) : std::nullopt;
    }
};

/// Two recordings, or two lab runs. Throws InputError for one of each.
Comparison compare(Analysis before, Analysis after);

}  // namespace pinscope::analysis
