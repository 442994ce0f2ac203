#pragma once

#include "core/lab/measure/own_pass.hpp"
#include "core/lab/measure/pass_tracer.hpp"

namespace pinscope::measure {

/// Measures a user's kernel at one size. With no CPU reference, each mode is checked against a pageable run.
class OwnPoints {
public:
    OwnPoints(Workbench& bench, const OwnProgram& program, Watchdog& watchdog, Bytes size);

    /// The arguments that the pageable run left as it found them, though they are results.
    [[nodiscard]] std::vector<std::size_t> unwritten() const;

    lab::Point measure(const lab::Case& asked, PassTracer* tracer);

private:
    [[nodiscard]] std::vector<Route> routes_for(std::optional<lab::Mode> swept) const;
    [[nodiscard]] lab::TracedPass traced_pass(std::string events, std::span<const Route> routes,
                                              lab::Mode swept) const;

    Workbench* bench_;
    const OwnProgram* program_;
    Watchdog* watchdog_;
    std::uint64_t n_;
    std::vector<OwnArray> arrays_;
};

}  // namespace pinscope::measure
