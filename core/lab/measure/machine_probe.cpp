#include "core/lab/measure/machine_probe.hpp"

#include <fmt/core.h>

#include <chrono>

#include "core/base/host_system.hpp"
#include "core/cuda/stream.hpp"
#include "core/lab/measure/nvml.hpp"

namespace pinscope::measure {
namespace {

std::optional<lab::Link> link_in_sysfs(const std::string& pci_address, const std::string& which) {
    const auto link = HostSystem().link(pci_address, which);
    return link ? std::optional(lab::Link{.generation = link->first, .lanes = link->second}) : std::nullopt;
}

lab::Machine describe(const cuda::Device& device, const Nvml& nvml) {
    const HostSystem host;
    const auto best_link = nvml.link(device.pci_address, "Max");
    return {.device = device.ordinal,
            .gpu = device.name,
            .compute_capability = fmt::format("{}.{}", device.compute_major, device.compute_minor),
            .gpu_memory = device.memory,
            .driver = nvml.driver_version(),
            .cuda = cuda::driver_cuda_version(),
            .best_link = best_link ? best_link : link_in_sysfs(device.pci_address, "max"),
            .numa_node = host.numa_node(device.pci_address),
            .cpu = host.cpu_model(),
            .cores = static_cast<int>(allowed_cores().size())};
}

}  // namespace

lab::Machine describe_machine(const cuda::Device& device) {
    return describe(device, Nvml());
}

lab::Machine describe_busy_machine(const cuda::Context& context) {
    using Clock = std::chrono::steady_clock;
    const auto& address = context.device().pci_address;
    const Nvml nvml;
    lab::Machine machine = describe(context.device(), nvml);

    const cuda::Stream stream;
    const cuda::PinnedBuffer source(4_MiB);
    const cuda::DeviceBuffer destination(4_MiB);
    const auto deadline = Clock::now() + std::chrono::milliseconds(300);
    do {
        for (int copy = 0; copy < 8; ++copy) stream.upload(destination.span(), source.bytes());
        machine.link = nvml.link(address, "Curr");
        if (!machine.link) machine.link = link_in_sysfs(address, "current");
        stream.synchronize();
    } while (machine.link != machine.best_link && Clock::now() < deadline);
    return machine;
}

}  // namespace pinscope::measure
