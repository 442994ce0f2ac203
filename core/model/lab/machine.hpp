#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/base/bytes.hpp"

namespace pinscope::lab {

struct Link {
    int generation = 0;
    int lanes = 0;

    /// GB/s one way after line coding, before packet headers; unknown for a generation not listed.
    [[nodiscard]] std::optional<double> ceiling() const {
        constexpr std::array per_lane{0.25, 0.5, 0.9846, 1.9692, 3.9385, 7.5625};
        if (generation < 1 || generation > static_cast<int>(per_lane.size()) || lanes < 1)
            return std::nullopt;
        return per_lane.at(static_cast<std::size_t>(generation) - 1) * lanes;
    }
    [[nodiscard]] std::string label() const {
        return "PCIe " + std::to_string(generation) + " x" + std::to_string(lanes);
    }
    bool operator==(const Link&) const = default;
};

/// Where something was measured. It holds no host or user name.
struct Machine {
    int device = 0;
    std::string gpu;
    std::string compute_capability;
    Bytes gpu_memory;
    std::optional<std::string> driver{};
    std::string cuda;  ///< The newest version that the driver supports.
    std::optional<Link> link{};
    std::optional<Link> best_link{};  ///< What the GPU and its slot are able to do.
    std::optional<int> numa_node{};
    std::string cpu;
    int cores = 0;  ///< Those that the measuring could use.

    bool operator==(const Machine&) const = default;
};

}  // namespace pinscope::lab
