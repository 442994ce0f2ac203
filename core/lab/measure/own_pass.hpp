#pragma once

#include "core/lab/measure/own_arrays.hpp"
#include "core/lab/measure/own_program.hpp"
#include "core/lab/measure/phases.hpp"
#include "core/lab/measure/routed_memory.hpp"
#include "core/lab/measure/watchdog.hpp"

namespace pinscope::measure {

/// One trip of a user's data, in order on one stream: up, through the kernel, and down.
class OwnPass {
public:
    /// The memory has a route for each array, and is allocated.
    OwnPass(Workbench& bench, const OwnProgram& program, std::span<const OwnArray> arrays,
            const RoutedMemory& memory, std::uint64_t n, Watchdog& watchdog);

    /// Puts every buffer, on both sides, as it is before a first pass, and binds the globals.
    void reset() const;
    void run(const Marks* marks = nullptr);
    lab::Phases split(Nanos whole);

    /// After a pass: where the CPU can read an array's result.
    [[nodiscard]] cuda::ConstHostSpan result_of(std::size_t array) const;

private:
    [[nodiscard]] bool is_copied(bool (lab::Argument::*way)() const) const;

    Workbench* bench_;
    const OwnProgram* program_;
    std::span<const OwnArray> arrays_;
    std::span<const Route> routes_;
    Watchdog* watchdog_;
    cuda::LaunchShape shape_;
    std::vector<std::uint64_t> values_;
    std::vector<void*> pointers_;
};

}  // namespace pinscope::measure
