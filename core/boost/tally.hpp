#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace pinscope::boost {

/// What became of a large copy between host and GPU.
enum class Fate : std::uint8_t {
    uploaded,
    downloaded,
    pinned,
    returns_early,  ///< An asynchronous upload that the driver's own buffers hold.
    capturing,
    partly_registered,
    unproven,  ///< Its memory, stream or GPU is not of a kind that is known to be safe.
    no_cores,
    no_gain,  ///< Cores were few or busy: the driver was as fast, was being timed, or was not worth timing.
    no_ring,
    failed,  ///< A driver call failed on the way.
};
inline constexpr std::size_t fates = static_cast<std::size_t>(Fate::failed) + 1;

/// A page that all of a job's processes share with the launcher, so that it counts even those that are
/// killed.
struct Tally {
    struct Count {
        std::atomic<std::uint64_t> copies;
        std::atomic<std::uint64_t> bytes;
    };
    /// A process that makes large pageable copies.
    struct Peer {
        std::atomic<std::int64_t> last_copy;  ///< On the steady clock.
        std::atomic<int> first_core;
    };

    // The calibration's thresholds, which the launcher reads while the program starts. 0 until then.
    std::atomic<std::uint64_t> uploads_from;
    std::atomic<std::uint64_t> downloads_from;

    std::array<Count, fates> by_fate;
    std::atomic<bool> has_met_driver;
    std::atomic<std::uint64_t> most_locked;  ///< By one process.
    std::atomic<int> most_threads;           ///< For one copy.
    std::atomic<std::uint32_t> peers_seen;
    std::array<Peer, 128> peers;

    struct Unmap {
        void operator()(Tally* tally) const { munmap(tally, sizeof(Tally)); }
    };
    using Mapped = std::unique_ptr<Tally, Unmap>;

    /// Null if the file is out of reach, as it is from another machine.
    static Mapped map(const char* path) {
        const int file = open(path, O_RDWR | O_CLOEXEC);
        if (file < 0) return nullptr;
        struct stat status{};
        void* page = fstat(file, &status) == 0 && status.st_size == sizeof(Tally)
                         ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                         : MAP_FAILED;
        close(file);
        return Mapped(page != MAP_FAILED ? static_cast<Tally*>(page) : nullptr);
    }
};

template <class Number>
void raise_to(std::atomic<Number>& most, Number value) {
    for (Number seen = most; seen < value && !most.compare_exchange_weak(seen, value);) {
    }
}

}  // namespace pinscope::boost
