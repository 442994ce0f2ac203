#include "core/io/import/xla_event.hpp"

#include "core/base/text.hpp"
#include "core/io/import/assembler.hpp"
#include "core/io/import/json_cursor.hpp"

namespace pinscope::import {
namespace {

using trace::Direction;
using trace::HostKind;

/// `key` ends with its colon. Empty if it is absent.
std::string_view detail_in(std::string_view details, std::string_view key) {
    for (auto at = details.find(key); at != std::string_view::npos; at = details.find(key, at + 1)) {
        if (at > 0 && is_word_character(details[at - 1])) continue;
        const auto rest = details.substr(at + key.size());
        return rest.substr(0, rest.find_first_of(" \n"));
    }
    return {};
}

HostKind xla_memory_kind(std::string_view word) {
    if (word == "pageable") return HostKind::pageable;
    if (word == "pinned") return HostKind::pinned;
    if (word.starts_with("managed")) return HostKind::managed;
    return word.starts_with("device") || word == "array" ? HostKind::none : HostKind::unknown;
}

Direction xla_direction(std::string_view name, HostKind from, HostKind to) {
    if (name.starts_with("MemcpyH2D")) return Direction::h2d;
    if (name.starts_with("MemcpyD2H")) return Direction::d2h;
    if (name.starts_with("MemcpyD2D")) return Direction::d2d;
    if (name.starts_with("MemcpyP2P")) return Direction::p2p;
    // The rest are "MemcpyOther".
    const auto is_known = [](HostKind kind) { return kind <= HostKind::pinned || kind == HostKind::none; };
    if (!is_known(from) || !is_known(to)) return Direction::unknown;
    if (from == HostKind::none) return to == HostKind::none ? Direction::d2d : Direction::d2h;
    return to == HostKind::none ? Direction::h2d : Direction::h2h;
}

bool names_an_api_function(std::string_view name) {
    return std::ranges::any_of(std::array<std::string_view, 3>{"cu", "cuda", "hip"}, [&](auto prefix) {
        return name.starts_with(prefix) && name.size() > prefix.size() && name[prefix.size()] >= 'A' &&
               name[prefix.size()] <= 'Z';
    });
}

}  // namespace

XlaStat xla_stat_named(std::string_view name) {
    if (name == "correlation_id") return XlaStat::correlation;
    if (name == "step_num") return XlaStat::step;
    // A graph whose nodes were not traced counts as one kernel.
    if (name == "kernel_details" || name == "cuda_graph_exec_id") return XlaStat::kernel;
    if (name == "memcpy_details") return XlaStat::copy;
    if (name == "Memset_details" || name == "memset_details") return XlaStat::memset;
    return name == "memalloc_details" || name == "MemFree_details" ? XlaStat::memory : XlaStat::other;
}

void XlaEvent::set(XlaStat stat, std::string_view text, std::optional<std::uint64_t> number) {
    if (stat == XlaStat::correlation) {
        correlation = number ? *number : whole_number(text).value_or(0);
    } else if (stat == XlaStat::step) {
        step = number ? number : whole_number(text);
    } else if (stat != XlaStat::other) {
        subject = stat;
        details = text;
    }
}

std::optional<Bytes> XlaEvent::bytes() const {
    const auto size = detail_in(details, "size:");
    const auto count = whole_number(size.empty() ? detail_in(details, "num_bytes:") : size);
    return count ? std::optional(Bytes{*count}) : std::nullopt;
}

trace::Copy XlaEvent::as_copy() const {
    const HostKind from = xla_memory_kind(detail_in(details, "kind_src:"));
    const HostKind to = xla_memory_kind(detail_in(details, "kind_dst:"));
    const auto size = bytes();
    trace::Copy copy{.span = span,
                     .bytes = size.value_or(0_B),
                     .direction = xla_direction(name, from, to),
                     .host_kind = std::min(from, to),
                     .is_sized = size.has_value()};
    const bool stays_on_devices = copy.direction == Direction::d2d || copy.direction == Direction::p2p;
    if (copy.host_kind >= HostKind::unknown)
        copy.host_kind = stays_on_devices ? HostKind::none : HostKind::unknown;
    return copy;
}

trace::CallKind XlaEvent::call_kind() const {
    using enum trace::CallKind;
    if (names_an_api_function(name)) return call_kind_of(name);
    if (is_copy()) return detail_in(details, "async:") == "0" ? copy : async_copy;
    if (subject == XlaStat::memset) return memset;
    // A launch goes by the name of its kernel.
    return subject == XlaStat::memory ? other : launch;
}

}  // namespace pinscope::import
