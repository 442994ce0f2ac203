#pragma once

#include "core/analysis/evidence.hpp"

namespace pinscope::analysis {

/// What may take over the time that a fix frees, and that the trace cannot show.
enum class UnseenLimit : std::uint8_t {
    calls,
    kernels,
    ranks,
    loader,
    host_waits,
    host_gaps,
    unknown_time,
    stream_order,
    other_work,
    next_input,
    fix_work,
    concurrency,
    kernel_time
};

/// How a finding's copies were made, which decides the advice that fits.
struct CopyUsage {
    bool uploads = false;
    bool downloads = false;
    bool blocks = false;          ///< Most of them, by the program's choice.
    bool goes_back_up = false;    ///< What comes down is, as a rule, the memory that goes up next.
    bool repeats_source = false;  ///< The same arrays go up step after step; they may have changed.
    std::uint64_t boostable = 0;  ///< The copies that boost would take over, if they hold most of the bytes.
    trace::TextId call{};         ///< The driver's function that made most of them.
};

struct Finding {
    std::string id;
    trace::Id<trace::Site> site{};
    trace::Id<trace::Stack> stack{};
    trace::Id<trace::Site> allocation_site{};
    std::optional<Nanos> saving{};       ///< In wall time, less what the fix costs.
    std::optional<UnseenLimit> limit{};  ///< With one, the saving is an upper bound.
    std::optional<Nanos> saving_per_step{};
    std::optional<std::uint64_t> break_even_steps{};
    Statement summary{};  ///< What is wrong.
    std::vector<Statement> evidence{};
    trace::Framework framework = trace::Framework::cpp;
    std::optional<Statement> fix_detail{};                ///< What the fix needs to know of this recording.
    std::string lesson{};                                 ///< The one that explains it.
    std::vector<trace::Id<trace::Site>> related_sites{};  ///< Other lines with a part in it.
    std::vector<trace::Id<trace::Stack>> other_stacks{};  ///< Of its other lines and direction.
    CopyUsage usage{};

    /// Whether `pinscope boost` would speed its copies up.
    [[nodiscard]] bool suits_boost() const { return saving && usage.boostable > 0; }
};

/// Explains, and accuses nobody.
struct Note {
    std::string id;
    trace::Id<trace::Site> site{};
    std::vector<Statement> says;
};

struct NotEvaluated {
    std::string id;
    Statement why;
    bool is_too_old = false;  ///< The pinscope that made the recording had no way to show it.
};

struct Findings {
    /// Wrong results first, then predictions, then upper bounds, each by saving.
    std::vector<Finding> found;
    std::vector<Note> notes;
    std::vector<NotEvaluated> not_evaluated;
    bool is_slowed_by_the_guard = false;  ///< Too much for any finding about time.

    /// Null if it was evaluated.
    [[nodiscard]] const NotEvaluated* why_not_evaluated(std::string_view id) const {
        const auto check = std::ranges::find(not_evaluated, id, &NotEvaluated::id);
        return check != not_evaluated.end() ? &*check : nullptr;
    }
};

}  // namespace pinscope::analysis
