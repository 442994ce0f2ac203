#pragma once

#include <poll.h>

namespace pinscope {

/// Whether a read (POLLIN) or a write (POLLOUT) would return at once, if only with an end or an error.
inline bool is_ready(int descriptor, short events) {
    pollfd state{.fd = descriptor, .events = events};
    return poll(&state, 1, 0) > 0;
}

}  // namespace pinscope
