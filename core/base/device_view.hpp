#pragma once

#include <array>
#include <cstdlib>
#include <map>
#include <string>

#include "core/base/text.hpp"

namespace pinscope {

/// The variables that decide which GPUs a process sees, and by which numbers.
struct DeviceView {
    static constexpr std::array variables{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};

    std::map<std::string, std::string> assigned;  ///< Unset is not the same as empty.

    static DeviceView of_this_process() {
        DeviceView view;
        for (const char* name : variables) {
            if (const char* value = std::getenv(name)) view.assigned[name] = value;
        }
        return view;
    }

    /// A line for each, as NAME=value.
    [[nodiscard]] std::string encode() const {
        std::string lines;
        for (const auto& [name, value] : assigned) lines.append(name).append("=").append(value).append("\n");
        return lines;
    }

    static DeviceView decode(std::string_view lines) {
        DeviceView view;
        for (const auto line : split(lines, '\n')) {
            for (const std::string name : variables) {
                if (line.starts_with(name + '=')) view.assigned[name] = line.substr(name.size() + 1);
            }
        }
        return view;
    }
};

}  // namespace pinscope
