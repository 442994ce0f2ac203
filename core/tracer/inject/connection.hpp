#pragma once

#include <sys/types.h>

#include <optional>

#include "core/io/native/wire.hpp"

namespace pinscope::inject {

/// The way to the launcher. It never blocks the program, and holds a bounded backlog. Throws Error once it is
/// lost.
class Connection {
public:
    explicit Connection(const std::string& name);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { close(); }

    /// While the backlog is full, only definitions are kept, and the other events are counted as lost.
    /// Samples go only while it is nearly empty.
    void queue(wire::Lane lane, std::string_view events);
    /// Sends for as long as the launcher takes something within `patience`.
    void send(std::chrono::milliseconds patience);
    /// The launcher's newest, if one has come or comes within `patience`.
    std::optional<wire::Order> take_order(std::chrono::milliseconds patience);
    /// Safe in a child of fork().
    void close();

private:
    [[nodiscard]] bool is_still_ours() const;

    int socket_;
    ino_t identity_ = 0;
    std::string backlog_;
};

}  // namespace pinscope::inject
