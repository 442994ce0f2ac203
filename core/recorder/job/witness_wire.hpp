#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <optional>

// What the recorder and its witnesses say to each other, a datagram at a time.
namespace pinscope::record {

struct WitnessMessage {
    enum class Kind : std::uint8_t {
        signal,    ///< From a witness: it got `value` from `sender`.
        ping,      ///< Sent back once all signals so far have been reported.
        program,   ///< `value` is the program's pid, or 0 once it has ended.
        stopping,  ///< The recorder is about to stop, because the program has.
        running
    };
    Kind kind = Kind::ping;
    int value = 0;
    pid_t sender = 0;

    /// Never waits, and so may drop it.
    void send_to(int socket) const { ::send(socket, this, sizeof *this, MSG_DONTWAIT | MSG_NOSIGNAL); }

    /// None if nothing is waiting. Sets `has_closed` if nothing ever will be.
    static std::optional<WitnessMessage> take_from(int socket, bool& has_closed) {
        WitnessMessage message;
        const ssize_t size = recv(socket, &message, sizeof message, MSG_DONTWAIT);
        has_closed = has_closed || size == 0 || (size < 0 && errno != EAGAIN);
        return size == sizeof message ? std::optional(message) : std::nullopt;
    }
};

}  // namespace pinscope::record
