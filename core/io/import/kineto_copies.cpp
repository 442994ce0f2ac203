#include "core/io/import/kineto_copies.hpp"

#include <array>

#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

using trace::Direction;
using trace::HostKind;

HostKind kind_of_memory(std::string_view word) {
    if (word.starts_with("Pageable")) return HostKind::pageable;
    if (word.starts_with("Pinned")) return HostKind::pinned;
    if (word.starts_with("Managed")) return HostKind::managed;
    return word.starts_with("Device") || word.starts_with("Array") ? HostKind::none : HostKind::unknown;
}

/// Each end is a letter: M for malloc's memory, H for pinned, S for shared, and D for the device's.
std::optional<trace::Copy> intel_copy_named(std::string_view name) {
    constexpr std::string_view lead = "Memcpy ";
    constexpr std::string_view letters = "MHSD";
    constexpr std::array kinds{HostKind::pageable, HostKind::pinned, HostKind::managed, HostKind::none};
    if (!name.starts_with(lead) || name.size() < lead.size() + 3 || name[lead.size() + 1] != '2')
        return std::nullopt;
    const auto from = letters.find(name[lead.size()]);
    const auto to = letters.find(name[lead.size() + 2]);
    if (from == std::string_view::npos || to == std::string_view::npos) return std::nullopt;
    const bool from_host = kinds.at(from) < HostKind::managed;
    const bool to_host = kinds.at(to) < HostKind::managed;
    const Direction one_way = from_host ? Direction::h2d : Direction::d2h;
    const Direction same_side = from_host ? Direction::h2h : Direction::d2d;
    return trace::Copy{.direction = from_host != to_host ? one_way : same_side,
                       .host_kind = std::min(kinds.at(from), kinds.at(to))};
}

}  // namespace

trace::Copy copy_named(std::string_view name) {
    if (const auto copy = intel_copy_named(name)) return *copy;
    constexpr std::array<std::pair<std::string_view, Direction>, 14> directions{
        {{"HtoD", Direction::h2d},
         {"HtoA", Direction::h2d},
         {"DtoH", Direction::d2h},
         {"AtoH", Direction::d2h},
         {"DtoD", Direction::d2d},
         {"AtoA", Direction::d2d},
         {"AtoD", Direction::d2d},
         {"DtoA", Direction::d2d},
         {"PtoP", Direction::p2p},
         {"HtoH", Direction::h2h},
         {"HostToDevice", Direction::h2d},
         {"DeviceToHost", Direction::d2h},
         {"DeviceToDevice", Direction::d2d},
         {"HostToHost", Direction::h2h}}};
    const auto* known =
        std::ranges::find_if(directions, [&](const auto& entry) { return contains(name, entry.first); });
    trace::Copy copy{.direction = known != directions.end() ? known->second : Direction::unknown};
    const bool stays_on_devices = copy.direction == Direction::d2d || copy.direction == Direction::p2p;
    const auto open = name.find('(');
    const auto arrow = name.find(" -> ");
    if (open != std::string_view::npos && arrow != std::string_view::npos) {
        copy.host_kind =
            std::min(kind_of_memory(name.substr(open + 1)), kind_of_memory(name.substr(arrow + 4)));
    }
    if (stays_on_devices && copy.host_kind == HostKind::unknown) copy.host_kind = HostKind::none;
    if (!stays_on_devices && copy.host_kind == HostKind::none) copy.host_kind = HostKind::unknown;
    return copy;
}

Direction direction_of_hip_kind(std::string_view kind) {
    if (kind == "1" || kind == "hipMemcpyHostToDevice") return Direction::h2d;
    return kind == "2" || kind == "hipMemcpyDeviceToHost" ? Direction::d2h : Direction::unknown;
}

}  // namespace pinscope::import
