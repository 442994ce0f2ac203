#include "core/lab/measure/routed_memory.hpp"

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {

using lab::Mode;

RoutedMemory::RoutedMemory(Workbench& bench, std::vector<Route> routes)
    : pool_(&bench.pool), routes_(std::move(routes)) {
    host_memory_.reserve(routes_.size());
    device_memory_.reserve(routes_.size());
    // Locking the array that all modes share would make the pageable one's pinned too.
    for (Route& route : routes_) {
        if (route.existing.empty() ||
            (route.mode != Mode::registered && route.mode != Mode::mapped_registered))
            continue;
        route.existing = to_register_.emplace_back(Bytes{route.existing.size()}).bytes();
        poison_in_ram(route.existing);
    }
}

void RoutedMemory::allocate_host(Route& route) {
    const cuda::HostSpan existing = route.existing;
    const Bytes size{existing.size()};
    const auto hold = [&](auto memory) {
        route.host = memory.bytes();
        if constexpr (requires { memory.mapped(); }) {
            if (lab::is_zero_copy(route.mode)) route.mapped = memory.mapped();
        }
        host_memory_.emplace_back(std::move(memory));
    };
    if (existing.empty()) return;
    switch (route.mode) {
        case Mode::pageable:
        case Mode::staged: route.host = existing; break;
        case Mode::pinned:
        case Mode::overlapped: hold(cuda::PinnedBuffer(size)); break;
        case Mode::write_combined: hold(cuda::PinnedBuffer(size, cuda::Pinning::write_combined)); break;
        case Mode::mapped: hold(cuda::PinnedBuffer(size, cuda::Pinning::mapped)); break;
        case Mode::registered: hold(cuda::Registration(existing)); break;
        case Mode::mapped_registered:
            hold(cuda::Registration(existing, cuda::Registration::Use::mapped));
            break;
        case Mode::pooled: hold(pool_->take(size)); break;
    }
}

RoutedMemory::Cost RoutedMemory::allocate() {
    const Nanos host = time_of([&] {
        for (Route& route : routes_) allocate_host(route);
    });
    const Nanos device = time_of([&] {
        for (Route& route : routes_) {
            if (route.host.empty() || !route.needs_device_memory) continue;
            const Bytes size{route.host.size()};
            route.device = device_memory_.emplace_back(size + route.slack).span().subspan(0_B, size);
        }
    });
    return {.host = host, .device = device};
}

RoutedMemory::Cost RoutedMemory::free() {
    const Nanos device = time_of([&] { device_memory_.clear(); });
    return {.host = time_of([&] { host_memory_.clear(); }), .device = device};
}

void RoutedMemory::fill_pool() {
    if (std::ranges::count(routes_, Mode::pooled, &Route::mode) == 0) return;
    allocate();
    free();
}

RoutedMemory::Costs RoutedMemory::time_alone() {
    fill_pool();
    const auto length = [](const Costs& it) {
        return it.allocating.host + it.allocating.device + it.freeing.host + it.freeing.device;
    };
    std::vector<Costs> tries;
    while (tries.empty() || (tries.size() < 5 && length(tries.back()) < std::chrono::milliseconds(3)))
        tries.push_back({allocate(), free()});
    pool_->trim();
    std::ranges::sort(tries, {}, length);
    return tries[(tries.size() - 1) / 2];
}

cuda::ConstHostSpan quick_to_read(const Route& route, cuda::HostSpan spare, const cuda::Stream& stream) {
    if (route.mode != Mode::write_combined || route.host.empty()) return route.host;
    stream.upload(route.device, route.host);
    stream.download(spare, route.device);
    stream.synchronize();
    return spare;
}

}  // namespace pinscope::measure
