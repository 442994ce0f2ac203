#pragma once

#include <optional>
#include <string>

#include "core/model/lab/plan.hpp"

namespace pinscope::lab {

/// The arrays of one point. Each is a whole number of 4-byte words.
struct ArraySizes {
    unsigned inputs = 0;
    Bytes input;  ///< Of each input.
    Bytes output;

    static ArraySizes of(const kernels::KernelInfo& kernel, Bytes size);

    /// What an effective rate counts.
    [[nodiscard]] Bytes payload() const { return (input * inputs) + output; }
};

struct Footprint {
    Bytes device;
    Bytes locked;
    Bytes host;    ///< The point's own, locked or not.
    Bytes shared;  ///< The ordinary arrays, and those that check the result: all modes use the same.

    static Footprint of(const Case& point, Bytes staging_ring);
    static Footprint of(const OwnKernel& kernel, const Case& point, Bytes staging_ring);

    /// Of two modes of one kernel and size, held at once.
    [[nodiscard]] Footprint beside(const Footprint& other) const;
    /// With points that share nothing with these.
    Footprint& operator+=(const Footprint& other);

private:
    void add_locking(Mode mode, Bytes bytes, Bytes staging_ring);
};

struct Room {
    Bytes device;
    std::optional<Bytes> host;  ///< Unknown if the system does not say.
};

/// Why a point must be skipped, if it must.
std::optional<std::string> why_it_does_not_fit(const Footprint& need, const Room& room);

}  // namespace pinscope::lab
