#include "core/recorder/listener.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "core/base/error.hpp"
#include "core/io/native/chunks.hpp"

namespace pinscope::record {

Listener::Listener()
    : name_(fmt::format("pinscope-{}-{:08x}", getpid(), std::random_device()())),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "the tracer's socket") {
    const sockaddr_un address = wire::address_of(name_);
    if (bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(socket_.descriptor(), SOMAXCONN) != 0) {
        throw Error("cannot open a local socket for the tracer: " + describe_errno(errno));
    }
}

std::size_t Listener::processes_connected() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(peers_, [](const Peer& peer) { return peer.channel != 0; }));
}

void Listener::give_order(wire::Order order) {
    order_ = order;
    for (const Peer& peer : peers_) tell_order(peer);
}

void Listener::tell_order(const Peer& peer) const {
    if (order_ && peer.channel != 0)
        send(peer.file.descriptor(), &*order_, sizeof *order_, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Listener::accept(const Receiver& receiver) {
    while (peers_.size() < most_peers_) {
        File peer(accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a traced process");
        if (!peer) {
            is_out_of_descriptors_ = errno == EMFILE || errno == ENFILE;
            return;
        }
        ucred who{};
        socklen_t size = sizeof who;
        // A peer names the source files that are read into the recording, so it must be no one else's.
        if (getsockopt(peer.descriptor(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 &&
            (who.uid == geteuid() || who.uid == 0)) {
            peers_.push_back({.file = std::move(peer), .channel = ++last_channel_});
            tell_order(peers_.back());
        } else {
            receiver.refuse();
        }
    }
}

bool Listener::read(Peer& peer, const Receiver& receiver) {
    try {
        const std::string part = peer.file.read_some();
        peer.unread += part;
        for (wire::Header header; peer.unread.size() >= sizeof header;
             peer.unread.erase(0, sizeof header + header.size)) {
            std::memcpy(&header, peer.unread.data(), sizeof header);
            if (header.size > format::largest_chunk.count) return false;
            if (peer.unread.size() - sizeof header < header.size) break;
            receiver.take(peer.channel, header.lane,
                          std::string_view(peer.unread).substr(sizeof header, header.size));
        }
        return !part.empty();
    } catch (const InputError&) {
        return false;  // Its recording stays marked incomplete.
    }
}

bool Listener::receive(std::chrono::milliseconds patience, const Receiver& receiver) {
    // A connection that cannot be taken would wake the poll at once, again and again.
    const bool has_room = !std::exchange(is_out_of_descriptors_, false) && peers_.size() < most_peers_;
    std::vector<pollfd> watched{{.fd = has_room ? socket_.descriptor() : -1, .events = POLLIN}};
    for (const Peer& peer : peers_) watched.push_back({.fd = peer.file.descriptor(), .events = POLLIN});
    const int ready = poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
    if (ready <= 0) return ready < 0;
    auto state = watched.begin();
    peers_.remove_if([&](Peer& peer) {
        const bool has_ended = (++state)->revents != 0 && !read(peer, receiver);
        if (has_ended && peer.channel != 0) receiver.end(peer.channel);
        return has_ended;
    });
    if (watched.front().revents != 0) accept(receiver);
    return true;
}

}  // namespace pinscope::record
