#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "core/model/capture_trigger.hpp"

namespace pinscope::inject {

/// Whether `--capture` wants this process recorded now. Any thread may use it.
class Trigger {
public:
    using Kind = trace::CaptureTrigger::Kind;

    explicit Trigger(trace::CaptureTrigger chosen) : chosen_(std::move(chosen)) {}

    [[nodiscard]] Kind kind() const { return chosen_.kind; }
    [[nodiscard]] bool is_on() const { return kind() == Kind::none || kind() == Kind::block || reasons_ > 0; }

    void set(bool is_on) { reasons_ = is_on ? 1 : 0; }

    /// Returns whether it is the range that is followed. Several may be open, on any threads.
    bool open_range(std::string_view name) {
        if (kind() != Kind::range) return false;
        if (name == chosen_.range) return has_fired_ = ++reasons_ > 0;
        if (!has_fired_ && others_count_ < most_others) {
            // A forking thread may have left it locked.
            if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && !name.empty())
                others_count_ += others_.emplace(name.substr(0, longest_name)).second ? 1 : 0;
        }
        return false;
    }
    void close_range() { --reasons_; }

    /// To help with a slip in the name: "'a', 'b'". Empty if it fired, or there were none.
    [[nodiscard]] std::string ranges_seen_instead() {
        const std::scoped_lock lock(mutex_);
        std::string names;
        for (const auto& name : others_) names += (names.empty() ? "'" : ", '") + name + "'";
        return has_fired_ ? "" : names + (others_count_ == most_others ? " and perhaps others" : "");
    }

private:
    static constexpr int most_others = 8;
    static constexpr std::size_t longest_name = 80;

    trace::CaptureTrigger chosen_;
    std::atomic<int> reasons_ = 0;
    std::atomic<bool> has_fired_ = false;
    std::atomic<int> others_count_ = 0;
    std::mutex mutex_;
    std::set<std::string> others_;
};

}  // namespace pinscope::inject
