#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/io/native/events.hpp"

namespace pinscope::events {

/// Packs events as variable-length integers. Times and correlations are differences from the last one.
class Encoder {
public:
    template <class EventType>
    void add(const EventType& event) {
        make_room(largest_without_text);
        if (used_ == 0) put(tag_of<Restart>());
        put(tag_of<EventType>());
        if constexpr (tag_of<EventType>() < first_sized_tag) {
            EventType::fields(event, *this);
        } else {
            const auto differences = std::pair(time_, correlation_);
            const std::size_t start = ++used_;
            EventType::fields(event, *this);
            put_length_before(start);
            std::tie(time_, correlation_) = differences;
        }
    }

    [[nodiscard]] std::size_t size() const { return used_; }

    /// Hands over what was added, and starts afresh.
    std::string take() {
        std::string taken = std::exchange(buffer_, {});
        taken.resize(used_);
        *this = {};
        return taken;
    }

    /// Likewise, but keeps its memory for what comes next.
    void move_to(std::string& text) {
        text.append(buffer_, 0, std::exchange(used_, 0));
        time_ = correlation_ = 0;
    }

    void operator()(const auto&... fields) { (put(fields), ...); }

private:
    static constexpr std::size_t largest_without_text = 256;

    template <class EventType, std::size_t index = 0>
    static constexpr std::uint64_t tag_of() {
        if constexpr (std::is_same_v<EventType, std::variant_alternative_t<index, Event>>) {
            return index;
        } else {
            return tag_of<EventType, index + 1>();
        }
    }

    void make_room(std::size_t bytes) {
        if (buffer_.size() - used_ < bytes) buffer_.resize(std::max(buffer_.size() * 2, used_ + bytes));
    }

    /// One byte was left for it, which nearly always does.
    void put_length_before(std::size_t start) {
        const std::size_t length = used_ - start;
        const std::size_t more = static_cast<std::size_t>(std::bit_width(length | 1U) - 1) / 7;
        if (more > 0) buffer_.insert(start, more, '\0');
        used_ = start - 1;
        put(std::uint64_t{length});
        used_ += length;
    }

    void put(std::uint64_t value) {
        char* cursor = buffer_.data() + used_;
        for (; value >= 0x80; value >>= 7U) *cursor++ = static_cast<char>(value | 0x80U);
        *cursor++ = static_cast<char>(value);
        used_ = static_cast<std::size_t>(cursor - buffer_.data());
    }
    void put_difference(std::int64_t value, std::int64_t& last) {
        const std::int64_t difference = value - std::exchange(last, value);
        put((static_cast<std::uint64_t>(difference) << 1U) ^ (difference < 0 ? ~std::uint64_t{0} : 0));
    }
    void put(std::uint32_t value) { put(std::uint64_t{value}); }
    void put(Bytes bytes) { put(bytes.count); }
    void put(Correlation correlation) {
        put_difference(static_cast<std::int64_t>(correlation), correlation_);
    }
    void put(const trace::Span& span) {
        put_difference(span.start.count(), time_);
        put(static_cast<std::uint64_t>(std::max(span.duration(), Nanos::zero()).count()));
    }
    void put(const std::string& text) {
        make_room(text.size() + largest_without_text);
        put(std::uint64_t{text.size()});
        text.copy(buffer_.data() + used_, text.size());
        used_ += text.size();
    }
    void put(const std::vector<std::uint32_t>& numbers) {
        make_room(5 * numbers.size() + largest_without_text);
        put(std::uint64_t{numbers.size()});
        for (const std::uint32_t number : numbers) put(number);
    }

    template <class Field>
    void put(const Field& field) {
        if constexpr (std::is_enum_v<Field>) {
            put(static_cast<std::uint64_t>(field));
        } else {
            Field::fields(field, *this);
        }
    }

    std::string buffer_;
    std::size_t used_ = 0;
    std::int64_t time_ = 0;
    std::int64_t correlation_ = 0;
};

}  // namespace pinscope::events
