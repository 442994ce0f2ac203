#include "core/tracer/inject/connection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io/native/decoder.hpp"
#include "core/io/native/encoder.hpp"

namespace pinscope::inject {
namespace {

constexpr Bytes backlog_for_samples = 2_MiB;
constexpr Bytes full_backlog = 16_MiB;
constexpr Bytes largest_backlog = 24_MiB;

std::string definitions_in(std::string_view encoded) {
    using namespace events;
    Encoder kept;
    Loss loss;
    Decoder::each(encoded, [&]<class Event>(const Event& event) {
        if constexpr (is_one_of<Event, Text, Stack, BlockPinned, BlockReleased, GraphNode, Loss, StreamMade,
                                Stretch, TracerTime>) {
            kept.add(event);
        } else if constexpr (is_one_of<Event, Call, Copy, Kernel, Memset, Range>) {
            ++loss.records;
        }
    });
    if (loss.records > 0) kept.add(loss);
    return kept.take();
}

ino_t identity_of(int descriptor) {
    struct stat status{};
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/// Not as a standard stream that the program has closed: what it printed there would reach the launcher.
int open_socket() {
    const int opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (opened < 0 || opened > STDERR_FILENO) return opened;
    const int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(opened);
    return moved;
}

}  // namespace

Connection::Connection(const std::string& name) : socket_(open_socket()), identity_(identity_of(socket_)) {
    const sockaddr_un address = wire::address_of(name);
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return;
    const std::string cause = describe_errno(errno);
    close();
    throw Error(
        "it cannot reach `pinscope record` (" + cause +
        "), which has ended or is on another host. In a job, put `pinscope record` after mpirun or srun");
}

// A program that closes every descriptor may have been given this number again, for a file of its own.
bool Connection::is_still_ours() const {
    return identity_ != 0 && identity_of(socket_) == identity_;
}

void Connection::close() {
    if (is_still_ours()) ::close(socket_);
    socket_ = -1;
}

void Connection::queue(wire::Lane lane, std::string_view events) {
    if (backlog_.size() > largest_backlog.count) throw Error("`pinscope record` has stopped reading");
    if (lane == wire::Lane::samples && backlog_.size() > backlog_for_samples.count) return;
    const bool must_drop = lane == wire::Lane::events && backlog_.size() > full_backlog.count;
    backlog_ += must_drop ? wire::framed(lane, definitions_in(events)) : wire::framed(lane, events);
}

std::optional<wire::Order> Connection::take_order(std::chrono::milliseconds patience) {
    std::optional<wire::Order> newest;
    pollfd readable{.fd = socket_, .events = POLLIN};
    if (!is_still_ours() || poll(&readable, 1, static_cast<int>(patience.count())) <= 0) return newest;
    for (wire::Order order{}; recv(socket_, &order, sizeof order, MSG_DONTWAIT) > 0;) newest = order;
    return newest;
}

void Connection::send(std::chrono::milliseconds patience) {
    std::string_view unsent = backlog_;
    while (!unsent.empty()) {
        if (!is_still_ours()) throw Error("the program closed the tracer's socket");
        const ssize_t sent = ::send(socket_, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            unsent.remove_prefix(static_cast<std::size_t>(sent));
            continue;
        }
        if (errno != EAGAIN) throw Error("`pinscope record` has gone away");
        pollfd writable{.fd = socket_, .events = POLLOUT};
        if (poll(&writable, 1, static_cast<int>(patience.count())) <= 0) break;
    }
    backlog_.erase(0, backlog_.size() - unsent.size());
}

}  // namespace pinscope::inject
