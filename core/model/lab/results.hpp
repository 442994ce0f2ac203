#pragma once

#include <memory>
#include <variant>

#include "core/model/lab/machine.hpp"
#include "core/model/lab/plan.hpp"
#include "core/model/lab/sampling.hpp"
#include "core/model/trace.hpp"

namespace pinscope::lab {

/// Upload, kernel and download add up to the pass. Where they overlap, time goes to the earliest still
/// running.
struct Phases {
    Nanos allocate{};
    Nanos upload{};
    Nanos kernel{};
    Nanos download{};
    Nanos free{};

    bool operator==(const Phases&) const = default;
};

/// The one pass of a point that ran under CUPTI.
struct TracedPass {
    std::string events;  ///< As captured and as saved; `trace` is decoded from them.
    trace::Trace trace;
    std::vector<trace::Address> inputs;  ///< The host's arrays, to tell which of them a kernel was given.
    trace::Address output = 0;
    /// The device's side of buffers with a mode of their own, whose copies say nothing of the point's.
    std::vector<std::pair<trace::Address, Bytes>> set_apart{};
};

/// What a point's result was compared with.
enum class ResultCheck : std::uint8_t { cpu, pageable_run, none };

struct Point {
    Case asked;
    Bytes payload;
    Timing pass;
    Phases phases;
    Nanos pinning{};  ///< The part of allocate and free that went on host memory.
    std::optional<std::string> wrong_result{};
    std::shared_ptr<const TracedPass> traced{};  ///< Null if tracing was off.

    ResultCheck check = ResultCheck::cpu;
    std::string printed{};  ///< By the kernel, in the pass that was checked.
    /// The time of a pass in each turn, in order. Empty in a file from before modes took turns.
    std::vector<Nanos> turns{};

    /// With whatever disturbed it, as a program on that machine would find it.
    [[nodiscard]] Nanos usual_time() const { return turns.empty() ? pass.median : summarise(turns).median; }
    /// The interquartile range of all its turns, as a share of their median.
    [[nodiscard]] double spread() const { return (turns.empty() ? pass : summarise(turns)).spread(); }
    /// The error of its time, as a share of it.
    [[nodiscard]] double noise() const { return turns.empty() ? pass.noise() : noise_of(turns); }
    [[nodiscard]] bool verified() const { return !wrong_result && check != ResultCheck::none; }
};

struct Skip {
    Case asked;
    std::string reason;
};

struct Note {
    std::string text;
};

/// Starts the note that holds the compiler's warnings.
inline constexpr std::string_view compiler_says = "The compiler says: ";

struct RunStart {
    Machine machine;
    std::string date;  ///< ISO 8601, UTC.
    std::uint64_t planned = 0;
    bool bundled = false;  ///< Its points came with pinscope, and say nothing of the reader's machine.
};

enum class Outcome : std::uint8_t { cut_off, complete, cancelled, failed };

struct RunEnd {
    Outcome outcome = Outcome::cut_off;
    std::string reason{};
};

/// What a run reports as it goes. A saved run is the same messages.
using Message = std::variant<RunStart, Point, Skip, Note, RunEnd, KernelFacts>;

struct Run {
    RunStart start;
    std::vector<Point> points;
    std::vector<Skip> skips;
    std::vector<std::string> notes;
    RunEnd end;
    std::vector<KernelFacts> kernels{};  ///< The user's own.

    /// A point replaces an earlier result for its case, so a later sweep adds to a run and refreshes it.
    void apply(const Message& message);

    /// The messages that rebuild this run.
    [[nodiscard]] std::vector<Message> messages() const;
};

}  // namespace pinscope::lab
