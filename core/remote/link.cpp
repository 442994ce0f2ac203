#include "core/remote/link.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/own_thread.hpp"
#include "core/base/readiness.hpp"

namespace pinscope::remote {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view frame_mark = "\x02pinscope";
using FrameSize = std::uint16_t;
constexpr std::size_t frame_header = frame_mark.size() + sizeof(FrameSize);
/// A pipe takes a frame whole, so another writer's text cannot land inside one.
constexpr std::size_t most_in_a_frame = PIPE_BUF - frame_header - 1;

constexpr auto beat_interval = 250ms;
constexpr const char* beat_tag = "BEAT";
/// Minutes of the busiest recording, so that a slow network loses nothing.
constexpr Bytes most_unsent = 256_MiB;

}  // namespace

// Each ends a line, since srun holds a task's output back until one does.
std::string framed(std::string_view data) {
    std::string frames;
    for (; !data.empty(); data.remove_prefix(std::min(data.size(), most_in_a_frame))) {
        const auto size = static_cast<FrameSize>(std::min(data.size(), most_in_a_frame));
        frames.append(frame_mark).append(reinterpret_cast<const char*>(&size), sizeof size);
        frames.append(data.substr(0, size)).push_back('\n');
    }
    return frames;
}

std::string FrameReader::take(std::string_view part) {
    unread_ += part;
    std::string content;
    std::size_t at = 0;
    while (true) {
        const std::size_t start = unread_.find(frame_mark, at);
        // The end may be the beginning of a mark.
        at = start != std::string::npos
                 ? start
                 : std::max(at, unread_.size() - std::min(unread_.size(), frame_mark.size()));
        if (start == std::string::npos || unread_.size() < start + frame_header) break;
        FrameSize size = 0;
        std::memcpy(&size, &unread_[start + frame_mark.size()], sizeof size);
        if (unread_.size() < start + frame_header + size) break;
        content.append(unread_, start + frame_header, size);
        at = start + frame_header + size;
    }
    unread_.erase(0, at);
    return content;
}

Nanos link_timeout() {
    const char* chosen = std::getenv("PINSCOPE_SSH_TIMEOUT");
    try {
        return chosen != nullptr && *chosen != '\0'
                   ? std::max<Nanos>(parse_duration(chosen), 4 * beat_interval)
                   : 60s;
    } catch (const InputError& error) {
        throw InputError(std::string("PINSCOPE_SSH_TIMEOUT: ") + error.what());
    }
}

Link::Link(File input, File output, bool speaks_first)
    : input_(std::move(input)),
      output_(std::move(output)),
      bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "the link's bell"),
      speaks_first_(speaks_first) {
    chunks_.feed(format::file_header());
    // It takes no signal, so a write to a closed pipe only fails.
    thread_ = start_own_thread("pinscope-link", [this] { run(); });
}

Link::~Link() {
    {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
    }
    wake();
    thread_.join();
}

void Link::wake() const {
    eventfd_write(bell_.descriptor(), 1);
}

void Link::send(const format::Chunk& message) {
    const std::string encoded = format::encode(message);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || unsent_bytes_ < most_unsent; });
    for (std::size_t at = 0; !is_closed_ && at < encoded.size(); at += most_in_a_frame)
        unsent_bytes_ +=
            Bytes{unsent_.emplace_back(framed(std::string_view(encoded).substr(at, most_in_a_frame))).size()};
    wake();
}

std::optional<format::Chunk> Link::receive(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return is_closed_ || !received_.empty(); });
    if (received_.empty()) return std::nullopt;
    format::Chunk message = std::move(received_.front());
    received_.pop_front();
    return message;
}

void Link::flush() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || unsent_.empty(); });
}

bool Link::has_ended() const {
    const std::scoped_lock lock(mutex_);
    return is_closed_ && received_.empty();
}

bool Link::is_damaged() const {
    const std::scoped_lock lock(mutex_);
    return is_damaged_;
}

Nanos Link::silence() const {
    // After this process was stopped, what came meanwhile may not have been read yet.
    const bool has_unread = is_ready(input_.descriptor(), POLLIN);
    const std::scoped_lock lock(mutex_);
    return last_heard_ && !has_unread ? Clock::now() - *last_heard_ : Nanos::zero();
}

bool Link::read_some() {
    const std::scoped_lock lock(mutex_);
    const std::string part = input_.read_some();
    const std::string content = frames_.take(part);
    if (!content.empty()) last_heard_ = Clock::now();
    chunks_.feed(content);
    while (auto message = chunks_.next()) {
        if (message->tag != beat_tag) received_.push_back(std::move(*message));
    }
    changed_.notify_all();
    return !part.empty();
}

// Nothing blocks, since there is room for a frame whenever poll() says that there is any.
bool Link::write_some() {
    constexpr int most_at_once = 64;
    const std::scoped_lock lock(mutex_);
    for (int count = 0; count < most_at_once && !unsent_.empty() && is_ready(output_.descriptor(), POLLOUT);
         ++count) {
        std::string& frame = unsent_.front();
        const ssize_t written = ::write(output_.descriptor(), frame.data(), frame.size());
        if (written < 0) return errno == EAGAIN || errno == EINTR;
        unsent_bytes_.count -= static_cast<std::size_t>(written);
        if (frame.erase(0, static_cast<std::size_t>(written)).empty()) unsent_.pop_front();
    }
    changed_.notify_all();
    return true;
}

void Link::run() {
    std::unique_lock lock(mutex_);
    const std::string beat = framed(format::encode({.tag = beat_tag}));
    bool can_write = true;
    bool is_damaged = false;
    try {
        for (auto next_beat = Clock::now(); !is_closed_;) {
            const bool may_speak = speaks_first_ || last_heard_.has_value();
            if (may_speak && unsent_.empty() && Clock::now() >= next_beat) {
                unsent_bytes_ += Bytes{unsent_.emplace_back(beat).size()};
                next_beat = Clock::now() + beat_interval;
            }
            // What the other end said before it went is still read.
            if (!can_write) {
                unsent_.clear();
                unsent_bytes_ = 0_B;
                changed_.notify_all();
            }
            std::array<pollfd, 3> watched{
                {{input_.descriptor(), POLLIN, 0},
                 {may_speak && !unsent_.empty() ? output_.descriptor() : -1, POLLOUT, 0},
                 {bell_.descriptor(), POLLIN, 0}}};
            lock.unlock();
            poll(watched.data(), watched.size(), static_cast<int>(beat_interval.count()));
            eventfd_t rings = 0;
            eventfd_read(bell_.descriptor(), &rings);
            if (watched[0].revents != 0 && !read_some()) break;
            if (watched[1].revents != 0) can_write = write_some();
            lock.lock();
        }
    } catch (const Error&) {
        is_damaged = true;
    }
    if (!lock) lock.lock();
    is_closed_ = true;
    is_damaged_ = is_damaged;
    changed_.notify_all();
}

}  // namespace pinscope::remote
