#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/shared_library.hpp"
#include "core/model/lab/machine.hpp"

namespace pinscope::measure {

/// NVML comes with the driver, needs no rights, and knows the link where /sys does not, as under WSL.
/// Without it, nothing is known.
class Nvml {
public:
    struct Card {
        void* handle = nullptr;
        std::string name{};
        std::string pci_address{};
    };
    /// Since the card started, with packet headers. They may wrap at 32 bits.
    struct ByteCounts {
        std::uint64_t to_device = 0;
        std::uint64_t to_host = 0;
    };

    Nvml() : is_open_(call("nvmlInit_v2")) {}
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() {
        if (is_open_) call("nvmlShutdown");
    }

    [[nodiscard]] std::optional<std::string> driver_version() const;
    /// `which` is "Curr" or "Max".
    [[nodiscard]] std::optional<lab::Link> link(const std::string& pci_address,
                                                const std::string& which) const;
    [[nodiscard]] std::vector<Card> cards() const;
    [[nodiscard]] std::optional<ByteCounts> bytes_on_link(const Card& card) const;

private:
    /// Whether it succeeded.
    template <class... Arguments>
    bool call(const std::string& name, Arguments... arguments) const {  // NOLINT(modernize-use-nodiscard)
        const auto function = library_.find<int(Arguments...)>(name.c_str());
        return function != nullptr && function(arguments...) == 0;
    }

    SharedLibrary library_{"libnvidia-ml.so.1"};
    bool is_open_;
};

}  // namespace pinscope::measure
