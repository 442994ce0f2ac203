#pragma once

#include <algorithm>
#include <cstdint>

namespace pinscope::boost {

/// Keeps boost from making one kind of copy slower. With its helpers at work, staging wins and is never
/// questioned. On few or busy cores it may not: the two ways then take turns for a few copies, and the faster
/// keeps the job for a while.
class Referee {
public:
    enum class Way : std::uint8_t { staged, timed_driver, driver };

    Way next() {
        if (doubt_ < doubt_for_a_match) return Way::staged;
        if (left_in_office_ > 0) {
            --left_in_office_;
            return staging_won_ ? Way::staged : Way::driver;
        }
        return staged_.copies <= drivers_.copies ? Way::staged : Way::timed_driver;
    }

    void note_staged(double time_a_byte, bool was_well_helped) {
        if (doubt_ == doubt_for_a_match && left_in_office_ == 0) return note(staged_, time_a_byte);
        doubt_ = std::clamp(doubt_ + (was_well_helped ? -1 : 1), 0, doubt_for_a_match);
    }
    void note_driver(double time_a_byte) { note(drivers_, time_a_byte); }

private:
    /// Sums, since a rare long stall is just what harms.
    struct Score {
        int copies = 0;
        double time = 0;
    };

    /// The first copies also start the helpers.
    static constexpr int doubt_for_a_match = 3;
    static constexpr int turns = 3;
    /// Staging also takes cores and caches from the program, which no copy's time shows.
    static constexpr double needed_lead = 1.2;
    static constexpr int shortest_office = 64;
    static constexpr int longest_office = 1024;

    void note(Score& side, double time_a_byte) {
        if (side.copies < turns) side = {side.copies + 1, side.time + time_a_byte};
        if (staged_.copies < turns || drivers_.copies < turns) return;
        const bool staging_wins = needed_lead * staged_.time < drivers_.time;
        office_ = staging_wins == staging_won_ ? std::clamp(2 * office_, shortest_office, longest_office)
                                               : shortest_office;
        left_in_office_ = office_;
        staging_won_ = staging_wins;
        staged_ = drivers_ = {};
    }

    int doubt_ = 0;
    Score staged_;
    Score drivers_;
    bool staging_won_ = true;
    int office_ = 0;  ///< The copies for which the last match's winner keeps the job.
    int left_in_office_ = 0;
};

}  // namespace pinscope::boost
