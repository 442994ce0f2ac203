#include "core/measure/runner.hpp"

#include <fmt/chrono.h>

#include "core/cuda/error.hpp"
#include "core/measure/host_system.hpp"
#include "core/measure/machine_probe.hpp"
#include "core/measure/pass.hpp"
#include "core/measure/pass_tracer.hpp"

namespace pinscope::measure {
namespace {

using namespace std::chrono_literals;

/// The median of several costs, whole and on the host.
class Costs {
public:
    void add(PointBuffers::Cost cost) {
        whole_.push_back(cost.host + cost.device);
        host_.push_back(cost.host);
    }
    [[nodiscard]] bool wants_more() const { return whole_.size() < 5 && whole_.back() < 3ms; }
    [[nodiscard]] Nanos whole() const { return lab::summarise(whole_).median; }
    [[nodiscard]] Nanos host() const { return lab::summarise(host_).median; }

private:
    std::vector<Nanos> whole_;
    std::vector<Nanos> host_;
};

std::shared_ptr<const lab::TracedPass> traced_pass(std::string events, const PointBuffers& buffers) {
    const auto address = [](const Route& route) { return std::bit_cast<trace::Address>(route.host.data()); };
    lab::TracedPass traced{.events = std::move(events), .output = address(buffers.output())};
    for (const Route& input : buffers.inputs()) traced.inputs.push_back(address(input));
    return std::make_shared<lab::TracedPass>(std::move(traced));
}

lab::Point measure_point(Workbench& bench, PassTracer* tracer, const HostArrays& arrays,
                         const lab::Case& asked) {
    PointBuffers buffers(bench, arrays, asked);
    if (asked.mode == lab::Mode::pooled || asked.output_mode() == lab::Mode::pooled) {
        buffers.allocate();
        buffers.free();
    }
    Costs allocations;
    Costs frees;
    for (allocations.add(buffers.allocate()); allocations.wants_more(); allocations.add(buffers.allocate())) {
        frees.add(buffers.free());
    }

    buffers.load_inputs();
    Pass pass(bench, arrays, buffers);
    lab::Point point{.asked = asked, .payload = arrays.sizes().payload()};
    point.pass = lab::sample([&] { return time_of([&] { pass.run(); }); });
    point.phases = pass.split(point.pass.median);

    if (tracer != nullptr) {
        const auto prepare = [&] {
            if (point.pass.median < 5ms) pass.run();
            buffers.poison_results();
        };
        point.traced = traced_pass(tracer->trace(prepare, [&] { pass.run(); }), buffers);
    } else {
        buffers.poison_results();
        pass.run();
    }
    point.wrong_result = buffers.wrong_result();

    frees.add(buffers.free());
    point.phases.allocate = allocations.whole();
    point.phases.free = frees.whole();
    point.pinning = allocations.host() + frees.host();
    return point;
}

/// The cases of one kernel and size, which share their host arrays.
void measure_group(Workbench& bench, PassTracer* tracer, std::span<const lab::Case> cases,
                   const Report& report) {
    const lab::Room room{.device = bench.context.free_memory(), .host = HostSystem().available_memory()};
    std::optional<HostArrays> arrays;
    for (const lab::Case& asked : cases) {
        const auto need = lab::Footprint::of(asked, cuda::StagingOptions().ring_size());
        if (auto reason = lab::why_it_does_not_fit(need, room)) {
            report(lab::Skip{.asked = asked, .reason = std::move(*reason)});
            continue;
        }
        if (!arrays) arrays.emplace(lab::kernel_named(asked.kernel), asked.size);
        try {
            report(measure_point(bench, tracer, *arrays, asked));
        } catch (const cuda::CudaError& error) {
            if (!error.is_out_of_memory() && !error.is_unsupported()) {
                throw GpuError(fmt::format("while measuring {}: {}", asked.label(), error.what()));
            }
            report(lab::Skip{.asked = asked, .reason = error.what()});
        }
        bench.pool.trim();
    }
}

}  // namespace

void run_plan(const lab::Plan& plan, const Report& report) {
    // Memory is placed near the thread that first touches it, and the far NUMA node is slower.
    for (const auto& device : cuda::list_devices()) {
        if (device.ordinal == plan.device) stay_on(HostSystem().cores_near(device.pci_address));
    }
    std::vector<std::string> early_notes;
    bool has_started = false;
    const auto note = [&](const std::string& text) {
        has_started ? report(lab::Note{text}) : early_notes.push_back(text);
    };

    Workbench bench(plan.device);
    std::optional<PassTracer> tracer;
    if (plan.trace) tracer.emplace(plan.device, note);
    const auto cases = plan.cases();
    report(lab::RunStart{
        .machine = describe_busy_machine(bench.context), .date = utc_now(), .planned = cases.size()});
    has_started = true;
    for (const auto& text : early_notes) note(text);
    if (plan.trace && !capture::ArgumentScanner::is_supported()) {
        note(
            "This driver cannot describe a kernel's arguments, so mapped access cannot be observed: it needs "
            "CUDA 12.4.");
    }

    for (std::size_t first = 0; first < cases.size(); first += plan.modes.size()) {
        measure_group(bench, tracer ? &*tracer : nullptr, std::span(cases).subspan(first, plan.modes.size()),
                      report);
    }
}

}  // namespace pinscope::measure
