#include "core/lab/measure/own_pass.hpp"

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {

OwnPass::OwnPass(Workbench& bench, const OwnProgram& program, std::span<const OwnArray> arrays,
                 const RoutedMemory& memory, std::uint64_t n, Watchdog& watchdog)
    : bench_(&bench),
      program_(&program),
      arrays_(arrays),
      routes_(memory.routes()),
      watchdog_(&watchdog),
      shape_(program.shape_for(n)) {
    auto route = routes_.begin();
    for (const lab::Argument& argument : program.kernel().arguments) {
        const std::uint64_t value = argument.is_buffer() ? (route++)->for_kernel().address : argument.bits(n);
        if (argument.global.empty()) values_.push_back(value);
    }
    for (std::uint64_t& value : values_) pointers_.push_back(&value);
}

void OwnPass::reset() const {
    const cuda::Stream& stream = bench_->compute;
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const Route& route = routes_[index];
        copy_to_ram(route.host, arrays_[index].initial.bytes());
        if (route.is_copied()) stream.fill(route.device, std::byte{0});
        const std::uint64_t address = route.for_kernel().address;
        if (const auto& name = arrays_[index].argument->global; !name.empty())
            stream.upload(program_->global(name), std::as_bytes(std::span(&address, 1)));
        stream.synchronize();
    }
}

void OwnPass::run(const Marks* marks) {
    const Watchdog::Watch watch(*watchdog_);
    const cuda::Stream& stream = bench_->compute;
    mark(stream, marks, &Marks::start);
    if (marks != nullptr) marks->start.synchronize();
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const Route& route = routes_[index];
        if (route.is_copied() && arrays_[index].argument->goes_up())
            bench_->upload(route.mode, route.device, route.host, stream);
    }
    mark(stream, marks, &Marks::uploaded);
    program_->function().launch(stream, shape_, pointers_.data());
    mark(stream, marks, &Marks::computed);
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const Route& route = routes_[index];
        if (route.is_copied() && arrays_[index].argument->comes_down())
            bench_->download(route.mode, route.host, route.device, stream);
    }
    mark(stream, marks, &Marks::downloaded);
    stream.synchronize();
}

bool OwnPass::is_copied(bool (lab::Argument::*way)() const) const {
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        if (routes_[index].is_copied() && (arrays_[index].argument->*way)()) return true;
    }
    return false;
}

lab::Phases OwnPass::split(Nanos whole) {
    return split_phases(bench_->context, whole,
                        {is_copied(&lab::Argument::goes_up), true, is_copied(&lab::Argument::comes_down)},
                        [this](const Marks* marks) { run(marks); });
}

cuda::ConstHostSpan OwnPass::result_of(std::size_t array) const {
    return quick_to_read(routes_[array], routes_[array].existing, bench_->compute);
}

}  // namespace pinscope::measure
