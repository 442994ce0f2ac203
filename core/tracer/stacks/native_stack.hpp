#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace pinscope::capture {

/// Folds a value into a running 64-bit hash.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32U);
}

/// Reads the calling thread's return addresses. One for each thread.
///
/// Unwinding takes microseconds, so each result is kept with the places on the stack where its addresses lay.
/// If a later call comes at the same depth and finds them all still there, it came the same way.
class NativeStackReader {
public:
    struct Link {
        const std::uint64_t* place = nullptr;
        std::uint64_t address = 0;
    };
    struct Chain {
        std::vector<Link> links;  ///< Innermost first.
        std::uint64_t hash = 0;
    };

    /// Valid until the next call.
    const Chain& read();

private:
    const Chain& find_or_unwind(const void* depth);

    const void* last_depth_ = nullptr;
    const Chain* last_ = nullptr;
    std::unordered_map<const void*, std::vector<Chain>> by_depth_;
    std::size_t kept_links_ = 0;
    Chain unverifiable_;
};

}  // namespace pinscope::capture
