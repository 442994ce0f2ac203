#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/base/file.hpp"
#include "core/base/units.hpp"
#include "core/io/native/chunks.hpp"

namespace pinscope::remote {

/// Puts bytes in frames that can be found among whatever a profile or a launcher prints on the same stream.
std::string framed(std::string_view data);

/// Takes a stream in parts of any size, and gives what its frames hold.
class FrameReader {
public:
    std::string take(std::string_view part);

private:
    std::string unread_;
};

/// PINSCOPE_SSH_TIMEOUT, or a minute. Throws InputError.
Nanos link_timeout();

/// Messages both ways, over two streams. A thread of its own moves them and sends a heartbeat, so neither
/// end waits for the other, and silence means that the way is gone. Any thread may use it.
class Link {
public:
    using Clock = std::chrono::steady_clock;

    /// The end that does not speak first writes nothing until it has heard the other.
    Link(File input, File output, bool speaks_first);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    /// Waits only while a great deal is unsent. Once the link has closed, it does nothing.
    void send(const format::Chunk& message);
    std::optional<format::Chunk> receive(std::chrono::milliseconds patience);
    /// Returns when all is written, or the link has closed.
    void flush();

    /// Closed, with nothing left to receive.
    [[nodiscard]] bool has_ended() const;
    /// Whether it closed on something unreadable, and not at the end of its stream.
    [[nodiscard]] bool is_damaged() const;
    /// Since the other end was last heard; 0 until it has been.
    [[nodiscard]] Nanos silence() const;

private:
    void run();
    /// False at the end of the stream.
    bool read_some();
    bool write_some();
    void wake() const;

    File input_;
    File output_;
    File bell_;
    FrameReader frames_;
    format::ChunkReader chunks_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::string> unsent_;  ///< Frames.
    Bytes unsent_bytes_;
    std::deque<format::Chunk> received_;
    std::optional<Clock::time_point> last_heard_;
    bool speaks_first_;
    bool is_closed_ = false;
    bool is_damaged_ = false;
    std::thread thread_;
};

}  // namespace pinscope::remote
