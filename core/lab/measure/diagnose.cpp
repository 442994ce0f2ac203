#include "core/lab/measure/diagnose.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include "core/base/error.hpp"
#include "core/base/host_system.hpp"
#include "core/lab/measure/link_counters.hpp"
#include "core/lab/measure/machine_probe.hpp"
#include "core/lab/measure/pass.hpp"
#include "core/lab/user_kernel/nvrtc.hpp"
#include "core/tracer/capture.hpp"

namespace pinscope::measure {
namespace {

using lab::Check;
using Status = lab::Check::Status;

/// `attempt` returns the text for success, or throws the text for failure.
Check try_out(const std::string& id, Status on_failure, const auto& attempt) {
    try {
        return {.id = id, .text = attempt()};
    } catch (const Error& error) {
        return {.id = id, .status = on_failure, .text = error.what()};
    }
}

std::string run_a_kernel(Workbench& bench) {
    const lab::Case asked{.kernel = "index", .mode = lab::Mode::mapped, .size = 64_KiB};
    const HostArrays arrays(lab::kernel_named(asked.kernel), asked.size);
    PointBuffers buffers(bench, arrays, asked);
    buffers.allocate();
    buffers.poison_results();
    Pass(bench, arrays, buffers).run();
    if (const auto wrong = buffers.wrong_result())
        throw GpuError("a test kernel gave a wrong result: " + *wrong);
    return "a test kernel wrote the right values into mapped memory";
}

std::string check_locked_memory() {
    rlimit limit{};
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return "no limit";
    const std::string amount = format_bytes({limit.rlim_cur});
    if (Bytes{limit.rlim_cur} >= 1_GiB) return "limited to " + amount;
    throw Error(fmt::format("limited to {}. Most drivers pin regardless; if pinning fails, raise `ulimit -l`",
                            amount));
}

void check_gpu(lab::Machine& machine, std::vector<Check>& checks, const capture::Cupti* cupti) {
    std::optional<Workbench> bench;
    const std::size_t first = checks.size();
    checks.push_back(try_out("gpu", Status::failed, [&] {
        machine = describe_busy_machine(bench.emplace(machine.device).context);
        return fmt::format("{}, {}: {}", machine.gpu, format_bytes(machine.gpu_memory), run_a_kernel(*bench));
    }));
    if (bench) {
        checks.push_back(try_out("link", Status::warning, [&] { return check_link(machine); }));
        checks.push_back(try_out("numa", Status::warning, [&] {
            return check_numa(machine, HostSystem().cores_near(bench->context.device().pci_address),
                              allowed_cores());
        }));
    }
    if (bench && cupti != nullptr) {
        checks.push_back(try_out("counters", Status::warning, [&] {
            capture::LinkCounters counters(*cupti, machine.device, std::chrono::milliseconds(1));
            counters.start();
            counters.stop();
            return "PCIe bytes can be measured";
        }));
    }
    for (auto& check : std::span(checks).subspan(first))
        check.text = fmt::format("GPU {}: {}", machine.device, check.text);
}

}  // namespace

std::string check_link(const lab::Machine& machine) {
    if (!machine.link) throw Error("neither NVML nor /sys gives the link's speed, so plots show no ceiling");
    if (machine.best_link && machine.link->ceiling() < machine.best_link->ceiling()) {
        throw Error(
            fmt::format("under load it runs at {}, and can do {}. Check the slot, the riser and the "
                        "firmware's PCIe settings",
                        machine.link->label(), machine.best_link->label()));
    }
    return machine.link->label() + " under load";
}

std::string check_numa(const lab::Machine& machine, const std::vector<int>& near,
                       const std::vector<int>& allowed) {
    if (!machine.numa_node) return "the system gives the GPU no NUMA node";

    if (!near.empty() && std::ranges::find_first_of(allowed, near) == allowed.end()) {
        throw Error(
            fmt::format("the GPU is on node {0}, and this process may only use other cores. Start it with "
                        "numactl --cpunodebind={0} --membind={0}",
                        *machine.numa_node));
    }
    return fmt::format("the GPU is on node {}, where the lab runs", *machine.numa_node);
}

lab::Diagnosis find_gpus() {
    lab::Diagnosis diagnosis;
    diagnosis.checks.push_back(try_out("driver", Status::failed, [&] {
        for (const auto& device : cuda::list_devices()) diagnosis.gpus.push_back(describe_machine(device));
        const auto& first = diagnosis.gpus.front();
        return fmt::format("version {}, for CUDA up to {}", first.driver.value_or("unknown"), first.cuda);
    }));
    return diagnosis;
}

lab::Diagnosis diagnose() {
    lab::Diagnosis diagnosis = find_gpus();
    capture::EventLog log;
    std::optional<capture::Capture> capture;
    diagnosis.checks.push_back(try_out("cupti", Status::failed, [&] {
        if (diagnosis.gpus.empty())
            return capture::Cupti::load().path + " loads; with no GPU it was not tried";
        capture::Cupti::try_each([&](const capture::Cupti& cupti) { capture.emplace(cupti, log).start(); });
        capture->stop();
        return capture->cupti().path + " can trace";
    }));
    for (auto& machine : diagnosis.gpus)
        check_gpu(machine, diagnosis.checks, capture ? &capture->cupti() : nullptr);
    diagnosis.checks.push_back(try_out(
        "nvrtc", Status::warning, [] { return compile::nvrtc_version() + " can compile your own kernels"; }));
    diagnosis.checks.push_back(try_out("locked-memory", Status::warning, check_locked_memory));
    return diagnosis;
}

}  // namespace pinscope::measure
