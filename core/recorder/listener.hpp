#pragma once

#include <functional>
#include <list>

#include "core/base/file.hpp"
#include "core/io/native/wire.hpp"

namespace pinscope::record {

/// Takes connections from this user's traced processes, and cuts what they send into messages.
class Listener {
public:
    /// Each process has a channel, counted from 1.
    struct Receiver {
        std::function<void(std::uint32_t channel, wire::Lane lane, std::string_view events)> take;
        std::function<void(std::uint32_t channel)> end;
        std::function<void()> refuse;  ///< A process of another user was turned away.
    };

    Listener();

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Messages from a helper of our own, which arrive on channel 0.
    void add_helper(File pipe) { peers_.push_back({.file = std::move(pipe)}); }
    /// Goes to every process, and to each that comes later.
    void give_order(wire::Order order);
    /// False if nothing happened in that time.
    bool receive(std::chrono::milliseconds patience, const Receiver& receiver);
    [[nodiscard]] std::size_t processes_connected() const;
    /// So that a process that comes too late is refused, and says so, where it would wait.
    void close() {
        socket_ = {};
        peers_.clear();
    }
    /// Later processes wait, with their events, until one of these has ended.
    void limit_processes(std::size_t most) { most_peers_ = most; }
    [[nodiscard]] bool has_helper() const { return peers_.size() > processes_connected(); }

private:
    struct Peer {
        File file;
        std::uint32_t channel = 0;
        std::string unread{};
    };

    void accept(const Receiver& receiver);
    void tell_order(const Peer& peer) const;
    static bool read(Peer& peer, const Receiver& receiver);

    std::string name_;
    File socket_;
    std::list<Peer> peers_;
    std::optional<wire::Order> order_;
    std::uint32_t last_channel_ = 0;
    std::size_t most_peers_ = SIZE_MAX;
    bool is_out_of_descriptors_ = false;
};

}  // namespace pinscope::record
