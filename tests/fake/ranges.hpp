#pragma once

#include <map>
#include <mutex>
#include <utility>

namespace fake {

/// Ranges of memory, from their start to their end. Never destroyed, as calls come from static destructors
/// too.
class Ranges {
public:
    static Ranges& locked() {
        static auto* ranges = new Ranges;
        return *ranges;
    }
    /// Device and managed memory.
    static Ranges& on_device() {
        static auto* ranges = new Ranges;
        return *ranges;
    }
    void add(const void* start, std::size_t bytes) {
        const std::scoped_lock lock(mutex_);
        ranges_[static_cast<const char*>(start)] = static_cast<const char*>(start) + bytes;
    }
    void remove(const void* start) {
        const std::scoped_lock lock(mutex_);
        ranges_.erase(static_cast<const char*>(start));
    }
    /// How many bytes there are from here on.
    std::size_t room_at(const void* pointer) {
        const std::scoped_lock lock(mutex_);
        const auto* at = static_cast<const char*>(pointer);
        const auto next = ranges_.upper_bound(at);
        if (next == ranges_.begin() || std::prev(next)->second <= at) return 0;
        return static_cast<std::size_t>(std::prev(next)->second - at);
    }
    /// Of the range that holds it; null if none does.
    const char* start_of(const void* pointer) {
        if (room_at(pointer) == 0) return nullptr;
        const std::scoped_lock lock(mutex_);
        return std::prev(ranges_.upper_bound(static_cast<const char*>(pointer)))->first;
    }
    std::map<const char*, const char*> take_all() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(ranges_, {});
    }

private:
    std::mutex mutex_;
    std::map<const char*, const char*> ranges_;
};

}  // namespace fake
