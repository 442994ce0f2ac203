#pragma once

#include "core/lab/measure/pass_tracer.hpp"
#include "core/lab/measure/routed_memory.hpp"

namespace pinscope::measure {

/// The steps that every point goes through, whoever wrote its kernel.
class PointTimer {
public:
    /// Times allocating, several times if it is quick, and leaves the memory allocated.
    explicit PointTimer(RoutedMemory& memory);

    /// Times passes, then runs the one to be checked after `reset`. Returns its events, if there is a tracer.
    std::optional<std::string> measure(lab::Point& point, auto& pass, PassTracer* tracer,
                                       const std::function<void()>& reset) const {
        point.pass = lab::sample([&] { return time_of([&] { pass.run(); }); });
        point.phases = pass.split(point.pass.median);
        if (tracer == nullptr) {
            reset();
            pass.run();
            return std::nullopt;
        }
        const auto prepare = [&] {
            if (point.pass.median < std::chrono::milliseconds(5)) pass.run();
            reset();
        };
        return tracer->trace(prepare, [&] { pass.run(); });
    }

    /// Frees the memory, and gives the point both costs.
    void finish(lab::Point& point);

private:
    RoutedMemory* memory_;
    std::vector<RoutedMemory::Cost> allocations_;
    std::vector<RoutedMemory::Cost> frees_;
};

}  // namespace pinscope::measure
