#include "core/lab/measure/trial.hpp"

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {

RoutedMemory& Trial::allocated(RoutedMemory& memory) {
    timed_memory_ = &memory;
    memory.fill_pool();
    allocating_ = memory.allocate();
    return memory;
}

void Trial::evict_ordinary_arrays() const {
    for (const Route& route : timed_memory_->routes()) {
        if (lab::is_copied_by_cpu(route.mode)) evict_from_caches(route.host);
    }
}

lab::Point Trial::finish(const lab::Timing& timing, PassTracer* tracer,
                         std::optional<RoutedMemory::Costs> costs) {
    lab::Point point{.asked = asked_, .pass = timing, .phases = split(timing.median)};
    if (tracer != nullptr) {
        const auto prepare = [&] {
            if (timing.median < std::chrono::milliseconds(5)) run();
            reset();
            evict_ordinary_arrays();
        };
        lab::TracedPass traced = arrays();
        traced.events = tracer->trace(prepare, [&] { run(); });
        point.traced = std::make_shared<lab::TracedPass>(std::move(traced));
    } else {
        reset();
        run();
    }
    check(point);
    const auto [allocating, freeing] =
        costs.value_or(RoutedMemory::Costs{allocating_, timed_memory_->free()});
    point.phases.allocate = allocating.host + allocating.device;
    point.phases.free = freeing.host + freeing.device;
    point.pinning = allocating.host + freeing.host;
    return point;
}

}  // namespace pinscope::measure
