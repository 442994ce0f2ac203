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

void Listener::accept() {
    File peer(accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a traced process");
    ucred who{};
    socklen_t size = sizeof who;
    // A peer names the source files that are read into the recording, so it must be no one else's.
    if (peer && getsockopt(peer.descriptor(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 &&
        (who.uid == geteuid() || who.uid == 0)) {
        peers_.push_back({.file = std::move(peer), .channel = ++last_channel_});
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
            receiver(peer.channel, header.lane,
                     std::string_view(peer.unread).substr(sizeof header, header.size));
        }
        return !part.empty();
    } catch (const InputError&) {
        return false;  // Its recording stays marked incomplete.
    }
}

bool Listener::receive(std::chrono::milliseconds patience, const Receiver& receiver) {
    std::vector<pollfd> watched{{.fd = socket_.descriptor(), .events = POLLIN}};
    for (const Peer& peer : peers_) watched.push_back({.fd = peer.file.descriptor(), .events = POLLIN});
    const int ready = poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
    if (ready <= 0) return ready < 0;
    auto state = watched.begin();
    peers_.remove_if([&](Peer& peer) { return (++state)->revents != 0 && !read(peer, receiver); });
    if (watched.front().revents != 0) accept();
    return true;
}

}  // namespace pinscope::record
