#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "core/model/trace.hpp"

namespace pinscope::capture {

/// Fails where a plain read would crash the program.
inline bool read_with_care(trace::Address address, std::span<char> into) {
    const iovec to{.iov_base = into.data(), .iov_len = into.size()};
    const iovec from{.iov_base = std::bit_cast<void*>(address), .iov_len = into.size()};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == std::ssize(into);
}

/// Reads memory that another thread may free meanwhile, a page at a time. What cannot be read is zeros.
class CarefulMemory {
public:
    template <class Value = const std::byte*>
    Value get(const std::byte* object, std::size_t offset) {
        std::array<char, sizeof(Value)> bytes{};
        const trace::Address address = std::bit_cast<trace::Address>(object) + offset;
        for (std::size_t done = 0; done < bytes.size();) {
            const std::size_t within = (address + done) % page_size;
            const std::size_t length = std::min(bytes.size() - done, page_size - within);
            std::copy_n(page_at(address + done - within).begin() + within, length, bytes.begin() + done);
            done += length;
        }
        return std::bit_cast<Value>(bytes);
    }

private:
    static constexpr std::size_t page_size = 4096;

    const std::array<char, page_size>& page_at(trace::Address address) {
        if (std::exchange(address_, address) != address && !read_with_care(address, page_)) page_.fill(0);
        return page_;
    }

    trace::Address address_ = 0;
    std::array<char, page_size> page_{};
};

}  // namespace pinscope::capture
