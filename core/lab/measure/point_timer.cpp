#include "core/lab/measure/point_timer.hpp"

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

PointTimer::PointTimer(RoutedMemory& memory) : memory_(&memory) {
    // A program fills its pool once.
    if (std::ranges::count(memory.routes(), lab::Mode::pooled, &Route::mode) > 0) {
        memory.allocate();
        memory.free();
    }
    while (whole_cost(allocations_.emplace_back(memory.allocate())) < std::chrono::milliseconds(3) &&
           allocations_.size() < 5)
        frees_.push_back(memory.free());
}

void PointTimer::finish(lab::Point& point) {
    frees_.push_back(memory_->free());
    point.phases.allocate = median_cost(allocations_, whole_cost);
    point.phases.free = median_cost(frees_, whole_cost);
    point.pinning =
        median_cost(allocations_, &RoutedMemory::Cost::host) + median_cost(frees_, &RoutedMemory::Cost::host);
}

}  // namespace pinscope::measure
