#pragma once

#include "core/remote/link.hpp"

// A far program's standard streams. Only so much of each is on its way at a time, so that one whose reader
// is slow holds up its writer, and no other message.
namespace pinscope::remote {

/// Reads a descriptor of its owner's, and sends that.
class StreamSender {
public:
    StreamSender(Link& link, std::uint32_t stream, int descriptor)
        : link_(&link), stream_(stream), descriptor_(descriptor) {}

    /// Never waits. With `takes_all`, it sends even if the reader is behind.
    void send_ready(bool takes_all = false);
    /// For a message on its channel.
    void take(const format::Chunk& message);
    [[nodiscard]] bool has_ended() const { return has_ended_; }

private:
    Link* link_;
    std::uint32_t stream_;
    int descriptor_;
    Bytes on_its_way_;
    bool has_ended_ = false;
};

/// Writes what that sends to a descriptor of its owner's. SIGPIPE must not end the process.
class StreamReceiver {
public:
    StreamReceiver(Link& link, std::uint32_t stream, int descriptor)
        : link_(&link), stream_(stream), descriptor_(descriptor) {}

    void take(const format::Chunk& message);
    /// Never waits.
    void write_ready();
    [[nodiscard]] bool has_unwritten() const { return !unwritten_.empty(); }
    [[nodiscard]] bool has_ended() const { return is_closed_ && unwritten_.empty(); }

private:
    Link* link_;
    std::uint32_t stream_;
    int descriptor_;
    std::string unwritten_;
    bool is_closed_ = false;
};

}  // namespace pinscope::remote
