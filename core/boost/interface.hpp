#pragma once

#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdio>

#include "core/model/boost_thresholds.hpp"

// What the launcher, the preloaded library, the engine and the tracer agree on. All come from one build.
// The preloaded library has no C++ runtime, so nothing here may need one.
namespace pinscope::boost {

inline constexpr const char* preloaded_library = "libpinscope-boost.so";
inline constexpr const char* engine_library = "libpinscope-boost-engine.so";

/// They reach every process through its environment.
struct Settings {
    static constexpr const char* variable = "PINSCOPE_BOOST";

    Thresholds from;  ///< Unless the tally has others.
    Bytes most_locked;
    int threads = 0;  ///< 0 leaves it to the process's share of the cores.
    std::array<char, 4096> tally_path{};

    /// "UPLOAD DOWNLOAD LOCKED THREADS PATH". What is missing keeps its default.
    void read(const char* text) {
        int path = 0;
        std::sscanf(text, "%" SCNu64 " %" SCNu64 " %" SCNu64 " %d %n", &from.upload.count,
                    &from.download.count, &most_locked.count, &threads, &path);
        if (path != 0) std::snprintf(tally_path.data(), tally_path.size(), "%s", text + path);
    }
};

/// The arguments of any of the driver's flat copies, laid out as CUPTI shows them.
struct Arguments {
    std::uint64_t to = 0;
    std::uint64_t from = 0;
    std::size_t bytes = 0;
    void* stream = nullptr;
};

enum class Way : std::uint8_t { upload, download, by_address };

struct CopyCall {
    const char* function = nullptr;  ///< Its symbol.
    Way way = Way::by_address;
    bool is_async = false;
    bool is_per_thread = false;  ///< Its null stream is the thread's own.
    Arguments arguments;
};

/// Where the program's registered ranges begin, since the driver only tells of one address at a time. Some
/// may have gone with their context. Any thread may use it.
class RegisteredStarts {
public:
    void add(std::uint64_t start) {
        if (replace(0, start)) return;
        if (const std::size_t place = used_++; place < starts_.size()) {
            std::uint64_t none = 0;
            if (!starts_[place].compare_exchange_strong(none, start)) add(start);
        }
    }
    void remove(std::uint64_t start) { replace(start, 0); }

    bool any_of(const auto& test) const {
        for (std::size_t place = 0; place < used(); ++place) {
            if (test(starts_[place].load())) return true;
        }
        return false;
    }

private:
    [[nodiscard]] std::size_t used() const { return used_ < starts_.size() ? used_.load() : starts_.size(); }

    bool replace(std::uint64_t old, std::uint64_t start) {
        for (std::size_t place = 0; place < used(); ++place) {
            std::uint64_t expected = old;
            if (starts_[place] == old && starts_[place].compare_exchange_strong(expected, start)) return true;
        }
        return false;
    }

    std::atomic<std::size_t> used_ = 0;
    std::array<std::atomic<std::uint64_t>, 16384> starts_{};
};

enum class Outcome : std::uint8_t {
    left,  ///< The whole call is still to be made.
    staged,
    timed,  ///< The driver made the copy, for the engine to time.
};

/// The engine's one export.
using TakeOver = Outcome(const CopyCall& call, const Settings& settings, const RegisteredStarts& registered);
inline constexpr const char* take_over_name = "pinscope_boost_take_over";

/// The tracer's, called round each copy that the engine is offered.
struct Hooks {
    void (*enter)(const CopyCall& call);
    void (*leave)(Outcome outcome);
};
/// Of the preloaded library's std::atomic<const Hooks*>.
inline constexpr const char* hooks_name = "pinscope_boost_hooks";

}  // namespace pinscope::boost
