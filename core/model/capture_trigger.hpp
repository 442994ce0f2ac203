#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pinscope::trace {

/// What starts and stops the stretches of a run that are recorded.
struct CaptureTrigger {
    /// A `block` is recorded from within its process, which may have used CUDA before.
    enum class Kind : std::uint8_t { none, profiler_api, range, signal, block };

    Kind kind = Kind::none;
    std::string range{};

    /// As `--capture` takes it; empty for none. Throws InputError.
    static CaptureTrigger parse(std::string_view text);
    /// Likewise, from any `text()`.
    static CaptureTrigger decode(std::string_view text) {
        return text == "block" ? CaptureTrigger{Kind::block} : parse(text);
    }
    [[nodiscard]] std::string text() const;
    /// Says that it never fired, and what would have made it.
    [[nodiscard]] std::string describe_silence(bool has_time_limit) const;
};

}  // namespace pinscope::trace
