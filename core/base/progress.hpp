#pragma once

#include <functional>

#include "core/base/error.hpp"

namespace pinscope {

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// Hears now and then what share of a file has been read, from 0 to 1. It may throw Cancelled.
using Progress = std::function<void(double share)>;

}  // namespace pinscope
