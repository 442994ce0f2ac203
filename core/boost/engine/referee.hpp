#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace pinscope::boost {

/// Keeps boost from making one kind of copy slower. With its helpers at work, staging wins and is never
/// questioned. On few or busy cores it may not: the two ways then take turns for a few copies, and the faster
/// keeps the job for a while.
class Referee {
public:
    enum class Way : std::uint8_t { staged, timed_driver, driver };

    Way next() {
        if (thin_in_a_row_ < thin_before_a_match) return Way::staged;
        if (left_in_office_ > 0) {
            --left_in_office_;
            return staging_won_ ? Way::staged : Way::driver;
        }
        return played_[0] <= played_[1] ? Way::staged : Way::timed_driver;
    }

    /// `callers_share` is how much of the CPU's copy the helpers left to the calling thread.
    void note_staged(double time_a_byte, double callers_share) {
        if (callers_share < thin_share) {
            *this = {};
        } else if (thin_in_a_row_ < thin_before_a_match) {
            ++thin_in_a_row_;
        } else {
            note(0, time_a_byte);
        }
    }
    void note_driver(double time_a_byte) { note(1, time_a_byte); }

private:
    static constexpr double thin_share = 0.3;
    /// The first copies also start the helpers.
    static constexpr int thin_before_a_match = 3;
    static constexpr std::size_t turns = 3;
    /// Staging costs more cores, so a tie is the driver's.
    static constexpr double needed_lead = 1.05;
    static constexpr int shortest_office = 64;
    static constexpr int longest_office = 1024;

    void note(std::size_t side, double time_a_byte) {
        if (left_in_office_ > 0 || played_[side] == turns) return;
        times_[side][played_[side]++] = time_a_byte;
        if (played_[0] < turns || played_[1] < turns) return;
        for (auto& times : times_) std::ranges::sort(times);
        const bool staging_wins = needed_lead * times_[0][turns / 2] < times_[1][turns / 2];
        office_ = staging_wins == staging_won_ ? std::clamp(2 * office_, shortest_office, longest_office)
                                               : shortest_office;
        left_in_office_ = office_;
        staging_won_ = staging_wins;
        played_ = {};
    }

    int thin_in_a_row_ = 0;
    std::array<std::size_t, 2> played_{};  ///< Staged, and by the driver.
    std::array<std::array<double, turns>, 2> times_{};
    bool staging_won_ = true;
    int office_ = 0;
    int left_in_office_ = 0;
};

}  // namespace pinscope::boost
