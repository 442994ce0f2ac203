#include "core/lab/measure/point_buffers.hpp"

namespace pinscope::measure {

namespace {

std::vector<Route> routes_of(const HostArrays& arrays, const lab::Case& asked) {
    std::vector<Route> routes;
    const auto add = [&](lab::Mode mode, cuda::HostSpan existing) {
        routes.push_back({.mode = mode,
                          .existing = existing,
                          .needs_device_memory = !lab::is_zero_copy(mode) || arrays.kernel().only_moves()});
    };
    for (unsigned index = 0; index < arrays.sizes().inputs; ++index) add(asked.mode, arrays.input(index));
    add(asked.output_mode(), arrays.output());
    return routes;
}

}  // namespace

PointBuffers::PointBuffers(Workbench& bench, const HostArrays& arrays, const lab::Case& asked)
    : RoutedMemory(bench, routes_of(arrays, asked)), bench_(&bench), arrays_(&arrays) {}

void PointBuffers::load_inputs() const {
    for (std::size_t index = 0; index < inputs().size(); ++index)
        copy_to_ram(inputs()[index].host, arrays_->input(index));
    poison_in_ram(output().host);
    if (arrays_->kernel().only_moves() && !output().host.empty()) {
        // Setting up is paid for out of the time to sample in.
        const bool is_large = output().device.size > cuda::StagingOptions().ring_size();
        bench_->upload(is_large ? lab::Mode::staged : lab::Mode::pageable, output().device,
                       arrays_->expected(), bench_->up);
        bench_->up.synchronize();
    }
}

void PointBuffers::poison_results() const {
    for (const Route& route : routes()) {
        const bool is_source = &route == &output() && arrays_->kernel().only_moves();
        if (route.device.size > 0_B && !is_source) bench_->up.fill(route.device, poison);
    }
    poison_in_ram(output().host);
    bench_->up.synchronize();
}

std::optional<std::string> PointBuffers::wrong_result() const {
    const cuda::Stream& stream = bench_->down;
    const cuda::ConstHostSpan result = quick_to_read(output(), arrays_->output(), stream);
    if (auto difference = first_difference(result, arrays_->expected()))
        return "in the output, " + *difference;
    if (!arrays_->kernel().only_moves() || inputs().empty()) return std::nullopt;

    stream.download(arrays_->scratch(), inputs().front().device);
    stream.synchronize();
    const auto difference = first_difference(arrays_->scratch(), arrays_->input(0));
    return difference ? std::optional("on the GPU, " + *difference) : std::nullopt;
}

}  // namespace pinscope::measure
