#pragma once

#include <cupti.h>

#include <bit>

#include "core/model/trace.hpp"

// A callback gets the call's arguments as a struct. The _ptsz and _ptds twins of a call share its layout.
namespace pinscope::capture {

struct ApiName {
    std::string_view plain;  ///< Without _v2, _ptsz and the like.
    int version = 1;
};

template <class Parameters>
const Parameters& as(const void* parameters) {
    return *static_cast<const Parameters*>(parameters);
}

inline trace::Address address_of(const void* pointer) {
    return std::bit_cast<trace::Address>(pointer);
}

}  // namespace pinscope::capture
