#include "core/lab/measure/trial.hpp"

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {
namespace {

Nanos whole_cost(const RoutedMemory::Cost& cost) {
    return cost.host + cost.device;
}

Nanos median_cost(const std::vector<RoutedMemory::Cost>& costs, auto part) {
    std::vector<Nanos> times(costs.size());
    std::ranges::transform(costs, times.begin(), part);
    return lab::summarise(std::move(times)).median;
}

}  // namespace

RoutedMemory& Trial::allocated(RoutedMemory& memory) {
    timed_memory_ = &memory;
    // A program fills its pool once.
    if (std::ranges::count(memory.routes(), lab::Mode::pooled, &Route::mode) > 0) {
        memory.allocate();
        memory.free();
    }
    while (whole_cost(allocations_.emplace_back(memory.allocate())) < std::chrono::milliseconds(3) &&
           allocations_.size() < 5)
        frees_.push_back(memory.free());
    return memory;
}

void Trial::evict_ordinary_arrays() const {
    for (const Route& route : timed_memory_->routes()) {
        if (lab::is_copied_by_cpu(route.mode)) evict_from_caches(route.host);
    }
}

lab::Point Trial::finish(const lab::Timing& timing, PassTracer* tracer) {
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
    frees_.push_back(timed_memory_->free());
    point.phases.allocate = median_cost(allocations_, whole_cost);
    point.phases.free = median_cost(frees_, whole_cost);
    point.pinning =
        median_cost(allocations_, &RoutedMemory::Cost::host) + median_cost(frees_, &RoutedMemory::Cost::host);
    return point;
}

}  // namespace pinscope::measure
