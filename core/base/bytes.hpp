#pragma once

#include <compare>
#include <cstdint>

namespace pinscope {

/// An amount of memory, so that it cannot be taken for a count of elements.
struct Bytes {
    std::uint64_t count = 0;

    constexpr auto operator<=>(const Bytes&) const = default;
    constexpr Bytes& operator+=(Bytes other) {
        count += other.count;
        return *this;
    }
    friend constexpr Bytes operator+(Bytes left, Bytes right) { return {left.count + right.count}; }
    friend constexpr Bytes operator-(Bytes left, Bytes right) { return {left.count - right.count}; }
    friend constexpr Bytes operator*(Bytes size, std::uint64_t times) { return {size.count * times}; }
    friend constexpr Bytes operator/(Bytes size, std::uint64_t parts) { return {size.count / parts}; }
    [[nodiscard]] constexpr double as_double() const { return static_cast<double>(count); }
};

constexpr std::uint64_t divide_up(std::uint64_t amount, std::uint64_t unit) {
    return (amount + unit - 1) / unit;
}

constexpr Bytes round_up(Bytes size, Bytes unit) {
    return unit * divide_up(size.count, unit.count);
}

inline namespace literals {
constexpr Bytes operator""_B(unsigned long long count) {
    return {count};
}
constexpr Bytes operator""_KiB(unsigned long long count) {
    return {count << 10U};
}
constexpr Bytes operator""_MiB(unsigned long long count) {
    return {count << 20U};
}
constexpr Bytes operator""_GiB(unsigned long long count) {
    return {count << 30U};
}
}  // namespace literals

}  // namespace pinscope
