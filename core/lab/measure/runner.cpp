#include "core/lab/measure/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>

#include "core/cuda/error.hpp"
#include "core/lab/measure/host_system.hpp"
#include "core/lab/measure/machine_probe.hpp"
#include "core/lab/measure/own_points.hpp"
#include "core/lab/measure/pass.hpp"
#include "core/lab/measure/point_timer.hpp"

namespace pinscope::measure {
namespace {

lab::Point measure_built_in(Workbench& bench, PassTracer* tracer, const HostArrays& arrays,
                            const lab::Case& asked) {
    PointBuffers buffers(bench, arrays, asked);
    PointTimer timer(buffers);
    buffers.load_inputs();
    Pass pass(bench, arrays, buffers);

    lab::Point point{.asked = asked, .payload = arrays.sizes().payload()};
    if (auto events = timer.measure(point, pass, tracer, [&] { buffers.poison_results(); })) {
        const auto address = [](const Route& route) {
            return std::bit_cast<trace::Address>(route.host.data());
        };
        lab::TracedPass traced{.events = std::move(*events), .output = address(buffers.output())};
        for (const Route& input : buffers.inputs()) traced.inputs.push_back(address(input));
        point.traced = std::make_shared<lab::TracedPass>(std::move(traced));
    }
    point.wrong_result = buffers.wrong_result();
    timer.finish(point);
    return point;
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
            note("The compiler says: " + program_->compiler_log());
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
        for (const auto& argument : plan_.own->arguments) {
            if (!argument.is_buffer()) static_cast<void>(argument.bits(n));
        }
    }

    [[nodiscard]] std::optional<std::string> why_skipped(const lab::Case& asked,
                                                         const lab::Room& room) const {
        const Bytes ring = cuda::StagingOptions().ring_size();
        if (!plan_.own) return lab::why_it_does_not_fit(lab::Footprint::of(asked, ring), room);
        try {
            check_call(asked.size);
        } catch (const InputError& error) {
            return error.what();
        }
        return lab::why_it_does_not_fit(lab::Footprint::of(*plan_.own, asked, ring), room);
    }

    /// The cases of one kernel and size, which share their host arrays.
    void measure_group(std::span<const lab::Case> cases) {
        const lab::Room room{.device = bench_.context.free_memory(), .host = HostSystem().available_memory()};
        PassTracer* tracer = tracer_ ? &*tracer_ : nullptr;
        std::optional<HostArrays> arrays;
        std::optional<OwnPoints> own;
        const auto measure = [&](const lab::Case& asked) {
            if (!program_)
                return measure_built_in(
                    bench_, tracer,
                    arrays ? *arrays : arrays.emplace(lab::kernel_named(asked.kernel), asked.size), asked);
            if (own) return own->measure(asked, tracer);
            for (const std::size_t number :
                 own.emplace(bench_, *program_, *watchdog_, asked.size).unwritten())
                note(fmt::format(
                    "The kernel left its argument {} as it was. If it is only read, describe it as `in`.",
                    number));
            return own->measure(asked, tracer);
        };
        for (const lab::Case& asked : cases) {
            if (auto reason = why_skipped(asked, room)) {
                report_(lab::Skip{.asked = asked, .reason = std::move(*reason)});
                continue;
            }
            try {
                report_(measure(asked));
            } catch (const cuda::CudaError& error) {
                if (!error.is_out_of_memory() && !error.is_unsupported())
                    throw GpuError(fmt::format("while measuring {}: {}", asked.label(), error.what()));
                report_(lab::Skip{.asked = asked, .reason = error.what()});
            }
            bench_.pool.trim();
        }
    }

    lab::Plan plan_;
    Report report_;
    std::vector<std::string> early_notes_;
    bool has_started_ = false;
    Workbench bench_;
    std::optional<PassTracer> tracer_;
    std::optional<OwnProgram> program_;
    std::optional<Watchdog> watchdog_;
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
