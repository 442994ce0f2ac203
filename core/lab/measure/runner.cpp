#include "core/lab/measure/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "core/base/host_system.hpp"
#include "core/cuda/error.hpp"
#include "core/lab/measure/built_in_trial.hpp"
#include "core/lab/measure/contest.hpp"
#include "core/lab/measure/machine_probe.hpp"
#include "core/lab/measure/own_points.hpp"
#include "core/lab/plan/batches.hpp"

namespace pinscope::measure {
namespace {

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
        report_(lab::RunStart{.machine = describe_busy_machine(bench_.context),
                              .date = utc_now(),
                              .planned = plan_.cases().size()});
        has_started_ = true;
        for (const auto& text : early_notes_) note(text);
        if (program_) report_(program_->facts());
        if (program_ && !program_->compiler_log().empty())
            note(std::string(lab::compiler_says) + program_->compiler_log());
        if (plan_.trace && !capture::ArgumentScanner::is_supported())
            note(
                "This driver cannot describe a kernel's arguments, so mapped access cannot be observed: it "
                "needs CUDA 12.4.");
        for (const lab::Batch& batch : lab::batches_of(plan_, room(), cuda::StagingOptions().ring_size()))
            measure(batch);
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

    [[nodiscard]] lab::Room room() const {
        return {.device = bench_.context.free_memory(), .host = HostSystem().available_memory()};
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

    // What the modes of a size share is made on first use.

    const HostArrays& arrays_for(const lab::Case& asked, unsigned copy) {
        return arrays_.try_emplace({asked.size, copy}, lab::kernel_named(asked.kernel), asked.size)
            .first->second;
    }

    /// Null for a built-in kernel.
    const OwnPoints* own_points(Bytes size) {
        if (!program_ || !watchdog_) return nullptr;
        if (own_) return &*own_;
        for (const std::string& name : own_.emplace(bench_, *program_, *watchdog_, size).unwritten())
            note(fmt::format("The kernel left its {} as it was. If it is only read, describe it as `in`.",
                             name));
        return &*own_;
    }

    /// Throws InputError if a user's kernel turns out not to work in that mode.
    Contest::Entrant start_trials(const lab::Case& asked, unsigned copies) {
        const OwnPoints* own = own_points(asked.size);
        Contest::Entrant trials;
        for (unsigned copy = 0; copy < copies; ++copy) {
            trials.push_back(own != nullptr
                                 ? own->start_trial(asked)
                                 : std::make_unique<BuiltInTrial>(bench_, arrays_for(asked, copy), asked));
        }
        return trials;
    }

    /// The driver cuts small buffers out of a block that it pins once, so beside another mode's they would
    /// seem to cost nothing. For large ones that is lost in the rest, and pinning twice would take too long.
    void time_allocating_alone(const lab::Case& asked) {
        if (asked.size > 16_MiB) return;
        try {
            const OwnPoints* own = own_points(asked.size);
            costs_[{asked.size, asked.mode}] =
                own != nullptr ? own->time_allocating(asked.mode)
                               : PointBuffers(bench_, arrays_for(asked, 0), asked).time_alone();
        } catch (const cuda::CudaError& error) {
            // Its trial meets the same, and is skipped for it.
            if (!error.is_out_of_memory() && !error.is_unsupported()) throw;
        }
    }

    /// Where memory runs out, those that have entered play first, and make room.
    void enter(Contest& contest, const lab::Case& asked, unsigned copies) {
        try {
            contest.enter(start_trials(asked, copies), footprint_of(asked));
        } catch (const InputError& error) {
            report_(lab::Skip{.asked = asked, .reason = error.what()});
        } catch (const cuda::CudaError& error) {
            if (!error.is_out_of_memory() && !error.is_unsupported()) throw;
            if (error.is_unsupported() || (contest.is_empty() && copies == 1))
                return report_(lab::Skip{.asked = asked, .reason = error.what()});
            play(std::exchange(contest, {}));
            enter(contest, asked, 1);
        }
    }

    void play(Contest contest) {
        contest.play(plan_.cached_below, [&](Trial& trial, lab::Sampled sampled) {
            const lab::Case& asked = trial.asked();
            lab::Point point = while_measuring(asked, [&] {
                return trial.finish(sampled.timing, tracer_ ? &*tracer_ : nullptr,
                                    costs_[{asked.size, asked.mode}]);
            });
            point.turns = std::move(sampled.turns);
            report_(point);
        });
        contest = {};
        bench_.pool.trim();
    }

    /// As many of its cases as fit take turns.
    void measure(const lab::Batch& batch) {
        const lab::Room room = this->room();
        Contest contest;
        std::vector<lab::Case> fitting;
        for (const lab::Case& asked : batch.cases) {
            if (auto reason = why_skipped(asked, room)) {
                report_(lab::Skip{.asked = asked, .reason = std::move(*reason)});
                continue;
            }
            while_measuring(asked, [&] { time_allocating_alone(fitting.emplace_back(asked)); });
        }
        for (const lab::Case& asked : fitting) {
            if (lab::why_it_does_not_fit(contest.footprint().beside(footprint_of(asked)), room))
                play(std::exchange(contest, {}));
            while_measuring(asked, [&] { enter(contest, asked, batch.copies_of(asked.size)); });
        }
        play(std::move(contest));
        arrays_.clear();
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
    std::map<std::pair<Bytes, unsigned>, HostArrays> arrays_;  ///< By size and copy.
    std::optional<OwnPoints> own_;
    std::map<std::pair<Bytes, lab::Mode>, std::optional<RoutedMemory::Costs>> costs_;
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
