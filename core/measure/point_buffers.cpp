#include "core/measure/point_buffers.hpp"

namespace pinscope::measure {

using lab::Mode;

PointBuffers::PointBuffers(Workbench& bench, const HostArrays& arrays, const lab::Case& asked)
    : bench_(&bench), arrays_(&arrays), routes_(arrays.sizes().inputs, Route{.mode = asked.mode}) {
    routes_.push_back({.mode = asked.output_mode()});
    host_memory_.reserve(routes_.size());
    device_memory_.reserve(routes_.size());
}

void PointBuffers::allocate_host(Route& route, cuda::HostSpan existing) {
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
        case Mode::pooled: hold(bench_->pool.take(size)); break;
    }
}

PointBuffers::Cost PointBuffers::allocate() {
    const Nanos host = time_of([&] {
        for (std::size_t index = 0; index + 1 < routes_.size(); ++index) {
            allocate_host(routes_[index], arrays_->input(index));
        }
        allocate_host(routes_.back(), arrays_->output());
    });
    const Nanos device = time_of([&] {
        for (Route& route : routes_) {
            if (route.host.empty() || (lab::is_zero_copy(route.mode) && !arrays_->kernel().only_moves()))
                continue;
            route.device = device_memory_.emplace_back(Bytes{route.host.size()}).span();
        }
    });
    return {.host = host, .device = device};
}

PointBuffers::Cost PointBuffers::free() {
    const Nanos device = time_of([&] { device_memory_.clear(); });
    return {.host = time_of([&] { host_memory_.clear(); }), .device = device};
}

void PointBuffers::load_inputs() const {
    for (std::size_t index = 0; index < inputs().size(); ++index)
        copy_to_ram(inputs()[index].host, arrays_->input(index));
    poison_in_ram(output().host);
    if (arrays_->kernel().only_moves() && !output().host.empty()) {
        bench_->up.upload(output().device, arrays_->expected());
        bench_->up.synchronize();
    }
}

void PointBuffers::poison_results() const {
    for (const Route& route : routes_) {
        const bool is_source = &route == &output() && arrays_->kernel().only_moves();
        if (route.device.size > 0_B && !is_source) bench_->up.fill(route.device, poison);
    }
    poison_in_ram(output().host);
    bench_->up.synchronize();
}

std::optional<std::string> PointBuffers::wrong_result() const {
    const cuda::Stream& stream = bench_->down;
    cuda::ConstHostSpan result = output().host;
    if (output().mode == Mode::write_combined && !result.empty()) {
        // The CPU would take seconds to read it, so the GPU carries it over to ordinary memory.
        stream.upload(output().device, result);
        stream.download(arrays_->output(), output().device);
        stream.synchronize();
        result = arrays_->output();
    }
    if (auto difference = first_difference(result, arrays_->expected()))
        return "in the output, " + *difference;
    if (!arrays_->kernel().only_moves() || inputs().empty()) return std::nullopt;

    stream.download(arrays_->scratch(), inputs().front().device);
    stream.synchronize();
    const auto difference = first_difference(arrays_->scratch(), arrays_->input(0));
    return difference ? std::optional("on the GPU, " + *difference) : std::nullopt;
}

}  // namespace pinscope::measure
