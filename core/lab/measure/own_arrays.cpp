#include "core/lab/measure/own_arrays.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {
namespace {

/// Calls `use` with a value of the C++ type.
auto with_type(const lab::ElementType& type, const auto& use) {
    if (type.kind == lab::ElementType::Kind::real) return type.size == 4_B ? use(float{}) : use(double{});
    const bool is_signed = type.kind == lab::ElementType::Kind::signed_integer;
    switch (type.size.count) {
        case 1: return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
        case 2: return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
        case 4: return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
        default: return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
    }
}

template <class Number>
bool agree(Number one, Number other) {
    if constexpr (std::is_floating_point_v<Number>) {
        const double tolerance = sizeof(Number) == 4 ? 1e-3 : 1e-9;
        return one == other || (std::isnan(one) && std::isnan(other)) ||
               std::abs(one - other) <= tolerance * std::min(std::abs(one), std::abs(other));
    }
    return one == other;
}

}  // namespace

OwnArray::OwnArray(const lab::Argument& described, std::string called, std::uint64_t seed, std::uint64_t n)
    : argument(&described),
      name(std::move(called)),
      initial(described.type->size * described.length.at(n)),
      existing(Bytes{initial.bytes().size()}) {
    with_type(*described.type, [&]<class Number>(Number /*type*/) {
        const auto values = initial.as<Number>();
        for (std::size_t at = 0; at < values.size(); ++at) {
            const std::uint64_t random = described.goes_up() ? scrambled(at, seed) >> 16U : 0;
            if constexpr (std::is_floating_point_v<Number>) {
                values[at] = static_cast<Number>(random % 4096) / 4096;
            } else {
                values[at] = static_cast<Number>(
                    random % std::min(n, static_cast<std::uint64_t>(std::numeric_limits<Number>::max())));
            }
        }
    });
    copy_to_ram(existing.bytes(), initial.bytes());
}

std::optional<std::string> OwnArray::difference(cuda::ConstHostSpan result) const {
    if (std::memcmp(result.data(), expected->bytes().data(), result.size()) == 0) return std::nullopt;
    return with_type(*argument->type, [&]<class Number>(Number /*type*/) -> std::optional<std::string> {
        const auto right = expected->as<Number>();
        const std::span got(reinterpret_cast<const Number*>(result.data()), right.size());
        const auto [theirs, ours] = std::ranges::mismatch(got, right, agree<Number>);
        if (theirs == got.end()) return std::nullopt;
        return fmt::format("element {} of {} is {}, and was {} in a plain pageable run", theirs - got.begin(),
                           name, *theirs, *ours);
    });
}

}  // namespace pinscope::measure
