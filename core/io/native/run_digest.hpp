#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace pinscope::format {

/// Tells whether two files hold one run, however each was named, packed or laid out.
class RunDigest {
public:
    /// What tells runs apart from their start, and so is in a cut-off copy too.
    void add_identity(std::string_view part) { identity_ = mixed(identity_, part); }
    void add(std::string_view part) {
        // A sum, since a tool may have put the rows in another order.
        whole_ += mixed(0, part);
        if (parts_++ == 0) first_ = whole_;
    }
    void mark_cut() { was_cut_ = true; }

    [[nodiscard]] std::uint64_t identity() const { return identity_; }
    /// Whether this holds nothing that `other` lacks.
    [[nodiscard]] bool is_within(const RunDigest& other) const {
        if (parts_ == 0 || identity_ != other.identity_) return false;
        return was_cut_ ? first_ == other.first_ && parts_ <= other.parts_
                        : whole_ == other.whole_ && !other.was_cut_;
    }

private:
    static std::uint64_t mixed(std::uint64_t hash, std::string_view part) {
        return hash * 0x9E3779B97F4A7C15U + std::hash<std::string_view>()(part);
    }

    std::uint64_t identity_ = 0;
    std::uint64_t first_ = 0;
    std::uint64_t whole_ = 0;
    std::uint64_t parts_ = 0;
    bool was_cut_ = false;
};

}  // namespace pinscope::format
