#pragma once

#include <optional>

#include "core/boost/interface.hpp"
#include "core/boost/tally.hpp"
#include "core/cuda/staged_transfer.hpp"

namespace pinscope::boost {

struct Vetted {
    Fate fate = Fate::unproven;  ///< With `uploaded` or `downloaded` it is safe, and the rest is set.
    cuda::StagedTransfer::Ends ends{};
    unsigned long long context = 0;  ///< Unlike a handle, never used again.
    int device = 0;
};

/// Asks the driver whether a staged copy would do just what this call does, and changes nothing. None if it
/// is no large copy between host and GPU.
std::optional<Vetted> vet(const CopyCall& call, Thresholds from, const RegisteredStarts& registered);

}  // namespace pinscope::boost
