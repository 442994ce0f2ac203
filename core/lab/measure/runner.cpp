#include "core/lab/measure/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "core/cuda/error.hpp"
#include "core/lab/measure/built_in_trial.hpp"
#include "core/lab/measure/host_system.hpp"
#include "core/lab/measure/machine_probe.hpp"
#include "core/lab/measure/own_points.hpp"

namespace pinscope::measure {
namespace {

/// A group's trials, until they are played against each other.
struct Contest {
    std::vector<std::unique_ptr<Trial>> trials;
    lab::Footprint footprint;
    std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
};

/// Says which point an error of the GPU's came from.
auto while_measuring(const lab::Case& asked, const auto& work) {
    try {
        return work();
    } catch (const cuda::CudaError& error) {
        throw GpuError(fmt::format("while measuring {}: {}", asked.label(), error.what()));
    }
}

/// Each point has an allowance, so that a sweep takes about as long on any host. What setting up and
/// finishing do not need goes on sampling.
lab::SamplingRule rule_for(const Contest& contest) {
    using namespace std::chrono_literals;
    const Bytes size = contest.trials.front()->asked().size;
    const auto modes = std::ssize(contest.trials);
    // A smaller pass is over before other work gets in its way, and wakes few threads.
    if (size < 4_MiB) return {.turn = 100us, .warm_up = 100us, .most_time = 7ms * modes};
    const Nanos allowance = 80ms + 800us * static_cast<Nanos::rep>(std::min(size, 256_MiB).count >> 20U);
    const Nanos setting_up = std::chrono::steady_clock::now() - contest.began;
    return {.warm_up = 800us,
            .most_time = std::max<Nanos>(allowance * modes - setting_up * 3 / 2, 30ms * modes)};
}

class Runner {
public:
    Runner(lab::Plan plan, Report report)
        : plan_(std::move(plan)), report_(std::move(report)), bench_(plan_.device) {
        if (plan_.trace) tracer_.emplace(plan_.device, [this](const std::string& text) { note(text); });
        if (!plan_.own) return;
        plan_.kernels = {program_.emplace(bench_.context, *plan_.own).kernel().label()};
        // A wrong shape or count should be an error at once, and not a sweep of skips.
        check_call(plan_.sizes.front());
        watchdog_.emplace(plan_.own->time_limit, [this] {
            report_(
                lab::RunEnd{.outcome = lab::Outcome::failed,
                            .reason = fmt::format("a pass ran past its time limit of {}, and was stopped. "
                                                  "Look for a loop that does not end, or raise the limit",
                                                  format_duration(plan_.own->time_limit))});
            _exit(3);
        });
    }

    void run() {
        const auto cases = plan_.cases();
        report_(lab::RunStart{
            .machine = describe_busy_machine(bench_.context), .date = utc_now(), .planned = cases.size()});
        has_started_ = true;
        for (const auto& text : early_notes_) note(text);
        if (program_) report_(program_->facts());
        if (program_ && !program_->compiler_log().empty())
            note(std::string(lab::compiler_says) + program_->compiler_log());
        if (plan_.trace && !capture::ArgumentScanner::is_supported())
            note(
                "This driver cannot describe a kernel's arguments, so mapped access cannot be observed: it "
                "needs CUDA 12.4.");
        for (std::size_t first = 0; first < cases.size(); first += plan_.modes.size())
            measure_group(std::span(cases).subspan(first, plan_.modes.size()));
    }

private:
    void note(const std::string& text) {
        has_started_ ? report_(lab::Note{text}) : early_notes_.push_back(text);
    }

    void check_call(Bytes size) const {
        const std::uint64_t n = plan_.own->count_for(size);
        static_cast<void>(program_->shape_for(n));
        for (const auto* argument : plan_.own->leaves()) {
            if (!argument->is_buffer()) static_cast<void>(argument->bits(n));
        }
    }

    [[nodiscard]] lab::Footprint footprint_of(const lab::Case& asked) const {
        const Bytes ring = cuda::StagingOptions().ring_size();
        return plan_.own ? lab::Footprint::of(*plan_.own, asked, ring) : lab::Footprint::of(asked, ring);
    }

    [[nodiscard]] std::optional<std::string> why_skipped(const lab::Case& asked,
                                                         const lab::Room& room) const {
        try {
            if (plan_.own) check_call(asked.size);
        } catch (const InputError& error) {
            return error.what();
        }
        return lab::why_it_does_not_fit(footprint_of(asked), room);
    }

    /// Makes the arrays that the modes of a group share, unless they are there.
    void prepare_arrays(const lab::Case& asked) {
        if (arrays_ || own_) return;
        if (!program_) {
            arrays_.emplace(lab::kernel_named(asked.kernel), asked.size);
            return;
        }
        for (const std::string& name : own_.emplace(bench_, *program_, *watchdog_, asked.size).unwritten())
            note(fmt::format("The kernel left its {} as it was. If it is only read, describe it as `in`.",
                             name));
    }

    /// Throws InputError if a user's kernel turns out not to work in that mode.
    std::unique_ptr<Trial> start_trial(const lab::Case& asked) {
        prepare_arrays(asked);
        return own_ ? own_->start_trial(asked) : std::make_unique<BuiltInTrial>(bench_, *arrays_, asked);
    }

    /// The driver cuts small buffers out of a block that it pins once, so beside another mode's they would
    /// seem to cost nothing. For large ones that is lost in the rest, and pinning twice would take too long.
    void time_allocating_alone(const lab::Case& asked) {
        if (asked.size > 16_MiB) return;
        try {
            prepare_arrays(asked);
            costs_[asked.mode] =
                own_ ? own_->time_allocating(asked.mode) : PointBuffers(bench_, *arrays_, asked).time_alone();
        } catch (const cuda::CudaError& error) {
            // Its trial meets the same, and is skipped for it.
            if (!error.is_out_of_memory() && !error.is_unsupported()) throw;
        }
    }

    /// Where memory runs out, those that have entered play first, and make room.
    void enter(Contest& contest, const lab::Case& asked) {
        try {
            contest.trials.push_back(start_trial(asked));
            contest.footprint = contest.footprint.beside(footprint_of(asked));
        } catch (const InputError& error) {
            report_(lab::Skip{.asked = asked, .reason = error.what()});
        } catch (const cuda::CudaError& error) {
            if (!error.is_out_of_memory() && !error.is_unsupported()) throw;
            if (error.is_unsupported() || contest.trials.empty())
                return report_(lab::Skip{.asked = asked, .reason = error.what()});
            play(std::exchange(contest, {}));
            enter(contest, asked);
        }
    }

    lab::PassTime timed_pass(Trial& trial) const {
        const Nanos preparing = time_of([&] {
            trial.prepare_pass();
            if (trial.asked().size >= plan_.cached_below) trial.evict_ordinary_arrays();
        });
        return {.pass = time_of([&] { trial.run(); }), .preparing = preparing};
    }

    void play(Contest contest) {
        if (contest.trials.empty()) return;
        std::vector<lab::TimedPass> passes;
        passes.reserve(contest.trials.size());
        for (const auto& trial : contest.trials) {
            passes.emplace_back(
                [&] { return while_measuring(trial->asked(), [&] { return timed_pass(*trial); }); });
        }
        auto sampled = lab::sample_in_turns(passes, rule_for(contest));
        for (std::size_t index = 0; index < sampled.size(); ++index) {
            Trial& trial = *contest.trials[index];
            lab::Point point = while_measuring(trial.asked(), [&] {
                return trial.finish(sampled[index].timing, tracer_ ? &*tracer_ : nullptr,
                                    costs_[trial.asked().mode]);
            });
            point.turns = std::move(sampled[index].turns);
            report_(point);
        }
        contest.trials.clear();
        bench_.pool.trim();
    }

    /// The cases of one kernel and size share their host arrays, and as many as fit take turns.
    void measure_group(std::span<const lab::Case> cases) {
        const lab::Room room{.device = bench_.context.free_memory(), .host = HostSystem().available_memory()};
        Contest contest;
        std::vector<lab::Case> fitting;
        for (const lab::Case& asked : cases) {
            if (auto reason = why_skipped(asked, room)) {
                report_(lab::Skip{.asked = asked, .reason = std::move(*reason)});
                continue;
            }
            while_measuring(asked, [&] { time_allocating_alone(fitting.emplace_back(asked)); });
        }
        for (const lab::Case& asked : fitting) {
            if (lab::why_it_does_not_fit(contest.footprint.beside(footprint_of(asked)), room))
                play(std::exchange(contest, {}));
            while_measuring(asked, [&] { enter(contest, asked); });
        }
        play(std::move(contest));
        arrays_.reset();
        own_.reset();
        costs_.clear();
    }

    lab::Plan plan_;
    Report report_;
    std::vector<std::string> early_notes_;
    bool has_started_ = false;
    Workbench bench_;
    std::optional<PassTracer> tracer_;
    std::optional<OwnProgram> program_;
    std::optional<Watchdog> watchdog_;
    std::optional<HostArrays> arrays_;
    std::optional<OwnPoints> own_;
    std::map<lab::Mode, std::optional<RoutedMemory::Costs>> costs_;
};

}  // namespace

void run_plan(const lab::Plan& plan, const Report& report) {
    // Memory is placed near the thread that first touches it, and the far NUMA node is slower.
    for (const auto& device : cuda::list_devices()) {
        if (device.ordinal == plan.device) stay_on(HostSystem().cores_near(device.pci_address));
    }
    Runner(plan, report).run();
}

}  // namespace pinscope::measure
