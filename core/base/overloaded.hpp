#pragma once

namespace pinscope {

/// Makes one visitor of several lambdas.
template <class... Handlers>
struct Overloaded : Handlers... {
    using Handlers::operator()...;
};

}  // namespace pinscope
