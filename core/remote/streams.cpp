#include "core/remote/streams.hpp"

#include <unistd.h>

#include <climits>

#include "core/base/readiness.hpp"
#include "core/remote/messages.hpp"

namespace pinscope::remote {
namespace {

constexpr Bytes most_on_its_way = 2_MiB;

/// A job in the background that read its terminal would be stopped.
bool is_anothers_terminal(int descriptor) {
    const pid_t foreground = tcgetpgrp(descriptor);
    return foreground > 0 && foreground != getpgrp();
}

}  // namespace

void StreamSender::send_ready(bool takes_all) {
    const Bytes limit = (takes_all ? on_its_way_ : 0_B) + most_on_its_way;
    while (!has_ended_ && on_its_way_ < limit && is_ready(descriptor_, POLLIN) &&
           !is_anothers_terminal(descriptor_)) {
        std::string data((64_KiB).count, '\0');
        const ssize_t size = read(descriptor_, data.data(), data.size());
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) return;
        has_ended_ = size <= 0;
        data.resize(has_ended_ ? 0 : static_cast<std::size_t>(size));
        on_its_way_ += Bytes{data.size()};
        link_->send({has_ended_ ? tag::closed : tag::data, stream_, std::move(data)});
    }
}

void StreamSender::take(const format::Chunk& message) {
    if (message.tag == tag::closed) has_ended_ = true;
    if (message.tag == tag::taken)
        on_its_way_.count -= std::min<std::uint64_t>(on_its_way_.count, content_of(message));
}

void StreamReceiver::take(const format::Chunk& message) {
    if (message.tag == tag::closed) is_closed_ = true;
    if (message.tag == tag::data && !is_closed_) unwritten_ += message.payload;
}

// The descriptor may be shared with a shell, so it is left blocking, and given no more than it is sure to
// take.
void StreamReceiver::write_ready() {
    std::size_t written = 0;
    while (written < unwritten_.size() && is_ready(descriptor_, POLLOUT)) {
        const ssize_t size = write(descriptor_, &unwritten_[written],
                                   std::min<std::size_t>(PIPE_BUF, unwritten_.size() - written));
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) break;
        if (size < 0) {
            is_closed_ = true;
            unwritten_.clear();
            return link_->send(message(tag::closed, {}, stream_));
        }
        written += static_cast<std::size_t>(size);
    }
    unwritten_.erase(0, written);
    if (written > 0) link_->send(message(tag::taken, written, stream_));
}

}  // namespace pinscope::remote
