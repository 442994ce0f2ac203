#pragma once

#include <span>
#include <string_view>

#include "core/model/kinds.hpp"

namespace pinscope::lab {

/// In order of preference: of modes that tie, the earliest is named the winner.
enum class Mode : std::uint8_t {
    pageable,
    pinned,
    write_combined,
    registered,
    pooled,
    mapped,
    mapped_registered,
    overlapped,
    staged,
};

struct ModeInfo {
    Mode mode;
    std::string_view name;
    trace::HostKind expected;  ///< What a trace should show; never reported in place of what it did show.
    std::string_view summary;
    std::string_view when_to_use;
};

std::span<const ModeInfo> all_modes();
const ModeInfo& info(Mode mode);

inline std::string_view name(Mode mode) {
    return info(mode).name;
}

inline bool is_zero_copy(Mode mode) {
    return info(mode).expected == trace::HostKind::mapped;
}

/// Its array is an ordinary one, and goes through a pinned buffer.
inline bool is_copied_by_cpu(Mode mode) {
    return mode == Mode::pageable || mode == Mode::staged;
}

/// One for each kind of memory; the others are ways to get or use those.
inline bool is_basic(Mode mode) {
    return mode == Mode::pageable || mode == Mode::pinned || mode == Mode::mapped;
}

/// Throws InputError, listing the valid names.
Mode parse_mode(std::string_view text);

}  // namespace pinscope::lab
