#pragma once

#include <list>
#include <set>

#include "core/tracer/guard/guarded_pages.hpp"

namespace pinscope::capture {

/// The downloads that the program does not yet know to be over, each with all that CUDA's rules put after it:
/// a wait for any of that covers the download.
class PendingDownloads {
public:
    using Stream = events::StreamMade;
    enum class Event : std::uint64_t {};
    enum class Context : std::uint32_t {};
    using Numbers = std::vector<Guard::Number>;

    [[nodiscard]] std::size_t size() const { return downloads_.size(); }

    void add(const Guard& guard, const Stream& stream);
    void queue_work(const Stream& stream);
    void record_event(Event event, const Stream& stream);
    void queue_wait(const Stream& stream, Event event);
    /// For a value in memory, which any work may write.
    void queue_wait_for_anything(const Stream& stream);

    // Each forgets the downloads that it returns.
    Numbers take_before(const Stream& stream);
    Numbers take_before(Event event);
    Numbers take_before(Context context);
    /// Earlier ones into the same bytes, which a wait for this one will cover too.
    Numbers take_replaced_by(const Guard& guard, const Stream& stream);
    Numbers take_within(AddressRange bytes);
    Numbers take_oldest();

private:
    enum class Kind : std::uint8_t { stream, event, context, legacy_stream_of, blocking_stream_of };
    struct Download {
        Guard guard;
        std::set<std::pair<Kind, std::uint64_t>> followers{};

        [[nodiscard]] bool has(Kind kind, auto which) const {
            return followers.contains({kind, static_cast<std::uint64_t>(which)});
        }
        [[nodiscard]] bool is_awaited_with(const Stream& stream) const;
        [[nodiscard]] bool precedes_work_in(const Stream& stream) const;
        void put_before(const Stream& stream);
    };

    Numbers take_if(auto test);

    std::list<Download> downloads_;  ///< Oldest first.
};

}  // namespace pinscope::capture
