#include "core/lab/measure/own_points.hpp"

#include <bit>

#include "core/lab/measure/host_arrays.hpp"
#include "core/lab/measure/point_timer.hpp"

namespace pinscope::measure {

OwnPoints::OwnPoints(Workbench& bench, const OwnProgram& program, Watchdog& watchdog, Bytes size)
    : bench_(&bench), program_(&program), watchdog_(&watchdog), n_(program.kernel().count_for(size)) {
    const auto& arguments = program.kernel().arguments;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].is_buffer()) arrays_.emplace_back(arguments[index], index + 1, n_);
    }
    RoutedMemory memory(bench, routes_for(std::nullopt));
    memory.allocate();
    OwnPass pass(bench, program, arrays_, memory, n_, watchdog);
    pass.reset();
    pass.run();
    for (OwnArray& array : arrays_) {
        if (array.argument->comes_down())
            copy_to_ram(array.expected.emplace(Bytes{array.existing.bytes().size()}).bytes(),
                        array.existing.bytes());
    }
}

std::vector<std::size_t> OwnPoints::unwritten() const {
    std::vector<std::size_t> numbers;
    for (const OwnArray& array : arrays_) {
        if (array.expected && std::ranges::equal(array.initial.bytes(), array.expected->bytes()))
            numbers.push_back(array.number);
    }
    return numbers;
}

// With no swept mode, all are pageable.
std::vector<Route> OwnPoints::routes_for(std::optional<lab::Mode> swept) const {
    std::vector<Route> routes;
    for (const OwnArray& array : arrays_) {
        const lab::Mode mode = swept ? array.argument->mode.value_or(*swept) : lab::Mode::pageable;
        routes.push_back({.mode = mode,
                          .existing = array.existing.bytes(),
                          .needs_device_memory = !lab::is_zero_copy(mode)});
    }
    return routes;
}

lab::TracedPass OwnPoints::traced_pass(std::string events, std::span<const Route> routes,
                                       lab::Mode swept) const {
    lab::TracedPass traced{.events = std::move(events)};
    for (std::size_t index = 0; index < routes.size(); ++index) {
        const Route& route = routes[index];
        const auto address = std::bit_cast<trace::Address>(route.host.data());
        if (route.mode != swept) {
            traced.set_apart.emplace_back(route.device.address, route.device.size);
            continue;
        }
        if (arrays_[index].argument->goes_up()) traced.inputs.push_back(address);
        if (arrays_[index].argument->comes_down()) traced.output = address;
    }
    return traced;
}

lab::Point OwnPoints::measure(const lab::Case& asked, PassTracer* tracer) {
    RoutedMemory memory(*bench_, routes_for(asked.mode));
    PointTimer timer(memory);
    OwnPass pass(*bench_, *program_, arrays_, memory, n_, *watchdog_);
    pass.reset();

    lab::Point point{.asked = asked};
    auto events = timer.measure(point, pass, tracer, [&] {
        pass.reset();
        static_cast<void>(program_->take_printed());
    });
    if (events)
        point.traced =
            std::make_shared<lab::TracedPass>(traced_pass(std::move(*events), memory.routes(), asked.mode));
    point.printed = program_->take_printed();
    for (std::size_t index = 0; index < arrays_.size(); ++index) {
        const OwnArray& array = arrays_[index];
        point.payload += Bytes{array.initial.bytes().size()} *
                         (array.argument->role == lab::Argument::Role::inout ? 2 : 1);
        if (array.expected && !point.wrong_result)
            point.wrong_result = array.difference(pass.result_of(index));
    }
    point.check = std::ranges::any_of(arrays_, [](const OwnArray& it) { return it.expected.has_value(); })
                      ? lab::ResultCheck::pageable_run
                      : lab::ResultCheck::none;
    timer.finish(point);
    return point;
}

}  // namespace pinscope::measure
