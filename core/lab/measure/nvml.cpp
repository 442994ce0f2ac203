#include "core/lab/measure/nvml.hpp"

#include <array>

namespace pinscope::measure {
namespace {

/// nvmlFieldValue_t. A toolkit may come without NVML's header.
struct FieldValue {
    enum class Id : unsigned { pcie_bytes_sent = 197, pcie_bytes_received = 198 };
    enum class Type : unsigned { of_32_bits = 1 };

    Id id{};
    unsigned scope = 0;
    std::int64_t timestamp = 0;
    std::int64_t latency = 0;
    Type type{};
    int status = 0;
    std::uint64_t value = 0;

    [[nodiscard]] std::uint64_t number() const {
        return type == Type::of_32_bits ? static_cast<std::uint32_t>(value) : value;
    }
};

}  // namespace

std::optional<std::string> Nvml::driver_version() const {
    std::array<char, 96> text{};
    if (!call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) return std::nullopt;
    return text.data();
}

std::optional<lab::Link> Nvml::link(const std::string& pci_address, const std::string& which) const {
    void* device = nullptr;
    unsigned generation = 0;
    unsigned lanes = 0;
    if (!call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device) ||
        !call("nvmlDeviceGet" + which + "PcieLinkGeneration", device, &generation) ||
        !call("nvmlDeviceGet" + which + "PcieLinkWidth", device, &lanes)) {
        return std::nullopt;
    }
    return lab::Link{.generation = static_cast<int>(generation), .lanes = static_cast<int>(lanes)};
}

std::vector<Nvml::Card> Nvml::cards() const {
    std::vector<Card> all;
    unsigned count = 0;
    call("nvmlDeviceGetCount_v2", &count);
    for (unsigned index = 0; index < count; ++index) {
        void* device = nullptr;
        std::array<char, 96> name{};
        // nvmlPciInfo_t begins with the address as CUDA writes it.
        alignas(unsigned) std::array<char, 256> pci{};
        if (call("nvmlDeviceGetHandleByIndex_v2", index, &device) &&
            call("nvmlDeviceGetPciInfo_v3", device, pci.data()) &&
            call("nvmlDeviceGetName", device, name.data(), unsigned{name.size()}))
            all.push_back({device, name.data(), pci.data()});
    }
    return all;
}

std::optional<Nvml::ByteCounts> Nvml::bytes_on_link(const Card& card) const {
    std::array fields{FieldValue{FieldValue::Id::pcie_bytes_received},
                      FieldValue{FieldValue::Id::pcie_bytes_sent}};
    if (!call("nvmlDeviceGetFieldValues", card.handle, int{fields.size()}, fields.data()) ||
        fields[0].status != 0 || fields[1].status != 0)
        return std::nullopt;
    return ByteCounts{.to_device = fields[0].number(), .to_host = fields[1].number()};
}

}  // namespace pinscope::measure
