#include "core/lab/measure/machine_probe.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>

#include "core/base/shared_library.hpp"
#include "core/cuda/stream.hpp"
#include "core/lab/measure/host_system.hpp"

namespace pinscope::measure {
namespace {

/// NVML comes with the driver, and knows the link where /sys does not, as under WSL. Its calls return 0 on
/// success.
class Nvml {
public:
    explicit Nvml(const std::string& pci_address) {
        is_open_ = call("nvmlInit_v2");
        if (is_open_) call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device_);
    }
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() {
        if (is_open_) call("nvmlShutdown");
    }

    [[nodiscard]] std::optional<std::string> driver_version() const {
        std::array<char, 96> text{};
        if (!call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) return std::nullopt;
        return text.data();
    }

    /// `which` is "Curr" or "Max".
    [[nodiscard]] std::optional<lab::Link> link(const std::string& which) const {
        unsigned generation = 0;
        unsigned lanes = 0;
        if (device_ == nullptr ||
            !call("nvmlDeviceGet" + which + "PcieLinkGeneration", device_, &generation) ||
            !call("nvmlDeviceGet" + which + "PcieLinkWidth", device_, &lanes)) {
            return std::nullopt;
        }
        return lab::Link{.generation = static_cast<int>(generation), .lanes = static_cast<int>(lanes)};
    }

private:
    template <class... Arguments>
    bool call(const std::string& name, Arguments... arguments) const {  // NOLINT(modernize-use-nodiscard)
        const auto function = library_.find<int(Arguments...)>(name.c_str());
        return function != nullptr && function(arguments...) == 0;
    }

    SharedLibrary library_{"libnvidia-ml.so.1"};
    bool is_open_ = false;
    void* device_ = nullptr;
};

lab::Machine describe(const cuda::Device& device, const Nvml& nvml) {
    const HostSystem host;
    const auto best_link = nvml.link("Max");
    return {.device = device.ordinal,
            .gpu = device.name,
            .compute_capability = fmt::format("{}.{}", device.compute_major, device.compute_minor),
            .gpu_memory = device.memory,
            .driver = nvml.driver_version(),
            .cuda = cuda::driver_cuda_version(),
            .best_link = best_link ? best_link : host.link(device.pci_address, "max"),
            .numa_node = host.numa_node(device.pci_address),
            .cpu = host.cpu_model(),
            .cores = static_cast<int>(allowed_cores().size())};
}

}  // namespace

lab::Machine describe_machine(const cuda::Device& device) {
    return describe(device, Nvml(device.pci_address));
}

lab::Machine describe_busy_machine(const cuda::Context& context) {
    using Clock = std::chrono::steady_clock;
    const auto& address = context.device().pci_address;
    const Nvml nvml(address);
    lab::Machine machine = describe(context.device(), nvml);

    const cuda::Stream stream;
    const cuda::PinnedBuffer source(4_MiB);
    const cuda::DeviceBuffer destination(4_MiB);
    const auto deadline = Clock::now() + std::chrono::milliseconds(300);
    do {
        for (int copy = 0; copy < 8; ++copy) stream.upload(destination.span(), source.bytes());
        machine.link = nvml.link("Curr");
        if (!machine.link) machine.link = HostSystem().link(address, "current");
        stream.synchronize();
    } while (machine.link != machine.best_link && Clock::now() < deadline);
    return machine;
}

}  // namespace pinscope::measure
