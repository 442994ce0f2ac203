#pragma once

#include <array>
#include <cstring>

#include "core/io/native/encoder.hpp"

namespace pinscope::capture {

/// Sets small events aside as they are, and encodes them together, in their order. Between two calls the
/// driver pushes the encoder out of the caches, so one event at a time costs several times as much.
class BatchEncoder {
public:
    template <class EventType>
    void add(const EventType& event) {
        if constexpr (std::is_trivially_copyable_v<EventType> && sizeof event <= sizeof Slot::bytes) {
            if (used_ == slots_.size()) encode();
            Slot& slot = slots_.at(used_++);
            slot.encode = encode_as<EventType>;
            std::memcpy(slot.bytes.data(), &event, sizeof event);
        } else {
            encode().add(event);
        }
    }

    /// Gives the encoder, which then holds every event. If memory runs out, the rest stay set aside.
    [[gnu::noinline]] events::Encoder& encode() {
        for (; encoded_ < used_; ++encoded_) slots_.at(encoded_).encode(slots_.at(encoded_), encoder_);
        used_ = encoded_ = 0;
        return encoder_;
    }

private:
    struct Slot {
        void (*encode)(const Slot&, events::Encoder&) = nullptr;
        std::array<std::byte, 56> bytes{};
    };

    template <class EventType>
    [[gnu::flatten]] static void encode_as(const Slot& slot, events::Encoder& encoder) {
        EventType event;
        std::memcpy(static_cast<void*>(&event), slot.bytes.data(), sizeof event);
        encoder.add(event);
    }

    std::size_t used_ = 0;
    std::size_t encoded_ = 0;
    events::Encoder encoder_;
    std::array<Slot, 64> slots_{};
};

}  // namespace pinscope::capture
