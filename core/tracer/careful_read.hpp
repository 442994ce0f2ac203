#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <span>

#include "core/model/trace.hpp"

namespace pinscope::capture {

/// Fails where a plain read would crash the program.
inline bool read_with_care(trace::Address address, std::span<char> into) {
    const iovec to{.iov_base = into.data(), .iov_len = into.size()};
    const iovec from{.iov_base = std::bit_cast<void*>(address), .iov_len = into.size()};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == std::ssize(into);
}

}  // namespace pinscope::capture
