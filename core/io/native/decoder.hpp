#pragma once

#include <limits>
#include <string_view>
#include <type_traits>

#include "core/base/error.hpp"
#include "core/io/native/events.hpp"

namespace pinscope::events {

/// Reads what an Encoder wrote. Anything malformed throws InputError.
class Decoder {
public:
    /// Calls `visitor(event)` for each event. Returns how many it skipped, since only a later release knows
    /// them.
    static std::uint64_t each(std::string_view data, auto&& visitor) {
        Decoder decoder(data);
        while (!decoder.data_.empty()) decoder.dispatch(decoder.number(), visitor);
        return decoder.skipped_;
    }

    void operator()(auto&... fields) { (get(fields), ...); }

private:
    // Leaves room to add and subtract times without overflow, until the year 2116.
    static constexpr std::uint64_t latest_time = std::uint64_t{1} << 62U;
    static constexpr std::uint64_t longest_time = std::uint64_t{1} << 56U;

    static constexpr std::uint64_t largest_size = std::uint64_t{1} << 48U;

    explicit Decoder(std::string_view data) : data_(data) {}

    template <std::size_t index = 0>
    void dispatch(std::uint64_t tag, auto& visitor) {
        if constexpr (index == std::variant_size_v<Event>) {
            take_sized();
            ++skipped_;
        } else if (tag != index) {
            dispatch<index + 1>(tag, visitor);
        } else if constexpr (std::is_same_v<std::variant_alternative_t<index, Event>, Restart>) {
            time_ = correlation_ = 0;
        } else if constexpr (std::variant_alternative_t<index, Event> event; index < first_sized_tag) {
            decltype(event)::fields(event, *this);
            if (skipped_a_value_) throw InputError("an event holds a value that is out of range");
            visitor(event);
        } else {
            Decoder own = take_sized();
            decltype(event)::fields(event, own);
            own.skipped_a_value_ ? void(++skipped_) : void(visitor(event));
        }
    }

    Decoder take_sized() {
        const std::uint64_t length = number();
        if (length > data_.size()) throw InputError("an event is cut short");
        Decoder own = *this;
        own.data_ = data_.substr(0, length);
        data_.remove_prefix(length);
        return own;
    }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && !data_.empty(); shift += 7) {
            const auto byte = static_cast<unsigned char>(data_.front());
            data_.remove_prefix(1);
            value |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) return value;
        }
        throw InputError("an event is cut short");
    }
    static std::uint64_t at_most(std::uint64_t limit, std::uint64_t value) {
        if (value > limit) throw InputError("an event holds a value that is out of range");
        return value;
    }
    std::uint64_t next_after(std::uint64_t& last) {
        const std::uint64_t folded = number();
        return last += (folded >> 1U) ^ (0 - (folded & 1U));
    }

    void get(std::uint64_t& value) { value = number(); }
    void get(std::uint32_t& value) {
        value = static_cast<std::uint32_t>(at_most(std::numeric_limits<std::uint32_t>::max(), number()));
    }
    void get(Bytes& bytes) { bytes.count = at_most(largest_size, number()); }
    void get(Correlation& correlation) { correlation = static_cast<Correlation>(next_after(correlation_)); }
    void get(trace::Span& span) {
        span.start = Nanos(at_most(latest_time, next_after(time_)));
        span.end = span.start + Nanos(at_most(longest_time, number()));
    }
    void get(std::string& text) {
        const std::uint64_t length = number();
        text = data_.substr(0, at_most(data_.size(), length));
        data_.remove_prefix(length);
    }
    void get(std::vector<std::uint32_t>& numbers) {
        const std::uint64_t count = number();
        numbers.resize(at_most(data_.size(), count));
        for (std::uint32_t& each : numbers) get(each);
    }

    template <class Field>
    void get(Field& field) {
        if constexpr (std::is_enum_v<Field>) {
            const std::uint64_t value = number();
            const bool is_known = value <= static_cast<std::uint64_t>(Field::last);
            field = is_known ? static_cast<Field>(value) : Field{};
            skipped_a_value_ = skipped_a_value_ || !is_known;
        } else {
            Field::fields(field, *this);
        }
    }

    std::string_view data_;
    std::uint64_t time_ = 0;
    std::uint64_t correlation_ = 0;
    std::uint64_t skipped_ = 0;
    bool skipped_a_value_ = false;
};

}  // namespace pinscope::events
