#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>

// What the launcher and a traced process agree on. Both come from one build, so none of this is versioned.
namespace pinscope::wire {

inline constexpr const char* settings_variable = "PINSCOPE_TRACER";

struct Settings {
    using Clock = std::chrono::steady_clock;

    std::string socket;
    bool deep = false;
    bool light = false;
    bool guards_reads = false;
    bool reads_arguments = true;
    Clock::time_point begin{};
    Clock::time_point end = Clock::time_point::max();
    bool is_partial = false;
    std::string capture{};  ///< As `--capture` takes it.

    [[nodiscard]] std::string encode() const {
        std::ostringstream text;
        text << socket << ' ' << deep << ' ' << light << ' ' << guards_reads << ' ' << reads_arguments << ' '
             << begin.time_since_epoch().count() << ' ' << end.time_since_epoch().count() << ' ' << is_partial
             << ' ' << std::quoted(capture);
        return text.str();
    }

    static Settings decode(const std::string& encoded) {
        Settings settings;
        Clock::rep first = 0;
        Clock::rep last = 0;
        std::istringstream(encoded) >> settings.socket >> settings.deep >> settings.light >>
            settings.guards_reads >> settings.reads_arguments >> first >> last >> settings.is_partial >>
            std::quoted(settings.capture);
        settings.begin += Clock::duration(first);
        settings.end = Clock::time_point(Clock::duration(last));
        return settings;
    }
};

/// All that the launcher sends, under `--capture signal`: one as a process connects, and one at each change.
enum class Order : char { stop = '0', start = '1' };

/// A local name in the abstract namespace, which leaves no file behind and needs no writable folder.
inline sockaddr_un address_of(const std::string& name) {
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(&address.sun_path[1], sizeof address.sun_path - 2);
    return address;
}

/// All carry encoded events. The launcher acts on those of `control`, stores `events` as they are, and
/// unwinds `samples`.
enum class Lane : std::uint32_t { control, events, samples };

struct Header {
    Lane lane = Lane::control;
    std::uint32_t size = 0;
};

inline std::string framed(Lane lane, std::string_view events) {
    const Header header{.lane = lane, .size = static_cast<std::uint32_t>(events.size())};
    return events.empty() ? ""
                          : std::string(reinterpret_cast<const char*>(&header), sizeof header).append(events);
}

}  // namespace pinscope::wire
