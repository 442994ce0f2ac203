#pragma once

#include "core/lab/measure/own_pass.hpp"
#include "core/lab/measure/trial.hpp"

namespace pinscope::measure {

/// Measures a user's kernel at one size. With no CPU reference, each mode is checked against a pageable run.
class OwnPoints {
public:
    OwnPoints(Workbench& bench, const OwnProgram& program, Watchdog& watchdog, Bytes size);

    /// The names of the arrays that the pageable run left as it found them, though they are results.
    [[nodiscard]] std::vector<std::string> unwritten() const;

    [[nodiscard]] RoutedMemory::Costs time_allocating(lab::Mode mode) const;
    /// Throws InputError if it is to be overlapped, and does not work in pieces.
    [[nodiscard]] std::unique_ptr<Trial> start_trial(const lab::Case& asked) const;

private:
    OwnJob job_;
};

}  // namespace pinscope::measure
