#pragma once

#include "core/base/bytes.hpp"

namespace pinscope::boost {

/// The driver's own buffers hold an asynchronous upload of this size, so the call returns without waiting for
/// its stream. A program may count on that, and boost never takes one over.
inline constexpr Bytes drivers_buffers = 2_MiB;

/// The sizes from which boost takes copies over.
struct Thresholds {
    static constexpr Bytes never{UINT64_MAX};
    /// That a calibration can give. Below it, a process with fewer cores than the calibration had would lose.
    static constexpr Bytes lowest = 2_MiB;

    Bytes upload = never;
    Bytes download = never;

    [[nodiscard]] constexpr bool admit(Bytes size, bool is_upload, bool is_async) const {
        return is_upload ? size >= upload && (!is_async || size > drivers_buffers) : size >= download;
    }
    bool operator==(const Thresholds&) const = default;
};

}  // namespace pinscope::boost
