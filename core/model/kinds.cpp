#include "core/model/kinds.hpp"

#include <array>

namespace pinscope::trace {
namespace {

template <class Enum>
using Names = std::array<std::string_view, static_cast<std::size_t>(Enum::last) + 1>;

}  // namespace

std::string_view name(Direction direction) {
    static constexpr Names<Direction> names{"h2d", "d2h", "d2d", "p2p", "h2h", "unknown"};
    return names.at(static_cast<std::size_t>(direction));
}

std::string_view name(HostKind kind) {
    static constexpr Names<HostKind> names{"pageable", "pinned", "mapped", "managed", "unknown", "none"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view name(Flavour flavour) {
    static constexpr Names<Flavour> names{"unknown",    "pageable", "pinned", "write-combined",
                                          "registered", "mapped",   "managed"};
    return names.at(static_cast<std::size_t>(flavour));
}

std::string_view name(PointerRoute route) {
    static constexpr Names<PointerRoute> names{"argument", "inside-struct", "module-global", "device-memory"};
    return names.at(static_cast<std::size_t>(route));
}

std::string_view name(Framework framework) {
    static constexpr Names<Framework> names{"C++", "PyCUDA", "PyTorch", "CuPy", "Numba", "JAX"};
    return names.at(static_cast<std::size_t>(framework));
}

}  // namespace pinscope::trace
