#pragma once

#include <map>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Logs the pinning and releasing of blocks. Outside a stretch it holds a new block back, with the call that
/// made it, until a stretch begins: one that is gone by then leaves no trace. Any thread may use it.
class BlockJournal {
public:
    explicit BlockJournal(EventLog& log) : log_(&log) {}

    void add(const events::BlockPinned& block) {
        const std::scoped_lock lock(mutex_);
        if (is_open_) return log_->add(block);
        held_[block.block].block = block;
    }

    /// Returns whether it was logged.
    bool add(const events::BlockReleased& release) {
        const std::scoped_lock lock(mutex_);
        if (held_.erase(release.block) > 0) return false;
        log_->add(release);
        return true;
    }

    void add(const events::HostPointer& use) {
        const std::scoped_lock lock(mutex_);
        const auto held = held_.find(use.block);
        if (held == held_.end()) return log_->add(use);
        held->second.use = use;
    }

    /// For a call that pinned a block outside a stretch.
    void add_pinning(const events::Call& call, std::uint32_t stack) {
        const std::scoped_lock lock(mutex_);
        // Blocks are numbered in order, so it is among the last.
        const auto found = std::ranges::find_if(held_.rbegin(), held_.rend(), [&](const auto& entry) {
            return entry.second.block.correlation == call.correlation;
        });
        if (found == held_.rend()) return log_call(call, stack);
        found->second.call = call;
        found->second.stack = stack;
    }

    void set_open(bool is_open) {
        const std::scoped_lock lock(mutex_);
        is_open_ = is_open;
        for (const auto& [number, held] : std::exchange(held_, {})) {
            log_->add(held.block);
            if (held.use) log_->add(*held.use);
            if (held.call) log_call(*held.call, held.stack);
        }
    }

private:
    struct Held {
        events::BlockPinned block;
        std::optional<events::HostPointer> use;
        std::optional<events::Call> call;
        std::uint32_t stack = 0;
    };

    void log_call(const events::Call& call, std::uint32_t stack) {
        auto writer = log_->writer();
        writer.add(call);
        if (stack != 0) writer.add(events::CallStack{stack});
    }

    EventLog* log_;
    std::mutex mutex_;
    bool is_open_ = false;
    std::map<std::uint32_t, Held> held_;
};

}  // namespace pinscope::capture
