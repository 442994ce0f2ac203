#pragma once

#include "core/base/child_process.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/boost/interface.hpp"
#include "core/boost/tally.hpp"

namespace pinscope::boost {

struct Options {
    std::optional<Bytes> min_size{};  ///< In place of the calibration's.
    Bytes max_locked = 128_MiB;       ///< For each process.
    std::optional<int> threads{};

    /// Throws InputError.
    void check() const;
};

/// What boost did in all the processes of one run.
struct Totals {
    struct Count {
        std::uint64_t copies = 0;
        Bytes bytes;
    };

    Thresholds from;
    std::array<Count, fates> by_fate{};
    Bytes most_locked;
    int most_threads = 0;
    bool has_met_driver = false;

    [[nodiscard]] Count of(Fate fate) const { return by_fate[static_cast<std::size_t>(fate)]; }
    [[nodiscard]] Count taken() const {
        const Count up = of(Fate::uploaded);
        const Count down = of(Fate::downloaded);
        return {up.copies + down.copies, up.bytes + down.bytes};
    }
    /// One line: what was taken over, and what was left and why.
    [[nodiscard]] std::string describe() const;
};

/// Sets a command up to run boosted, and counts for it. It must outlive the program.
class Launch {
public:
    /// Throws InputError, or GpuError if this build cannot boost.
    explicit Launch(const Options& options);

    void apply_to(Command& command) const;
    /// Takes the thresholds from this machine's calibration, unless the user gave one. That takes
    /// milliseconds, so it may follow the program's start.
    void use_calibration();
    [[nodiscard]] Totals totals() const;

private:
    Options options_;
    Thresholds from_;
    TemporaryFolder folder_{"pinscope-boost"};
    std::filesystem::path library_;
    Tally::Mapped tally_;
};

}  // namespace pinscope::boost
