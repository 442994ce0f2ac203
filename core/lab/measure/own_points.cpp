#include "core/lab/measure/own_points.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {
namespace {

/// With no swept mode, all are pageable.
std::vector<Route> own_routes(const OwnJob& job, std::optional<lab::Mode> swept) {
    std::vector<Route> routes;
    for (const OwnArray& array : job.arrays) {
        const lab::Mode mode = swept ? array.argument->mode.value_or(*swept) : lab::Mode::pageable;
        // A kernel that indexes the whole array from a piece's pointer must give a wrong result, not a fault.
        const Bytes slack{swept == lab::Mode::overlapped ? array.existing.bytes().size() : 0};
        routes.push_back({.mode = mode,
                          .existing = array.existing.bytes(),
                          .needs_device_memory = !lab::is_zero_copy(mode),
                          .slack = slack});
    }
    return routes;
}

/// On plain device memory, where stray indices land in the slack, whatever mode a buffer has of its own.
void require_same_result_in_pieces(const OwnJob& job, std::size_t pieces) {
    auto routes = own_routes(job, lab::Mode::overlapped);
    for (Route& route : routes) route.mode = lab::Mode::pageable, route.needs_device_memory = true;
    RoutedMemory memory(*job.bench, std::move(routes));
    memory.allocate();
    OwnPass pass(job, memory, pieces);
    if (pass.pieces() < 2) throw InputError("it is too small to cut into pieces");
    pass.reset();
    pass.run();
    if (pass.wrong_result())
        throw InputError(
            "cut into pieces, the kernel gives another result: "
            "an element depends on its place in the array, or on another piece");
}

class OwnTrial : public Trial {
public:
    OwnTrial(const OwnJob& job, const lab::Case& point, std::size_t pieces)
        : Trial(point),
          job_(&job),
          memory_(*job.bench, own_routes(job, point.mode)),
          pass_(job, allocated(memory_), pieces) {
        pass_.reset();
    }

    void prepare_pass() override { pass_.bind_globals(); }
    void run() override { pass_.run(); }

protected:
    lab::Phases split(Nanos whole) override { return pass_.split(whole); }

    void reset() override {
        pass_.reset();
        static_cast<void>(job_->program->take_printed());
    }

    [[nodiscard]] lab::TracedPass arrays() const override {
        lab::TracedPass traced;
        for (std::size_t index = 0; index < job_->arrays.size(); ++index) {
            const Route& route = memory_.routes()[index];
            const auto address = std::bit_cast<trace::Address>(route.host.data());
            if (route.mode != asked().mode) {
                traced.set_apart.emplace_back(route.device.address, route.device.size);
                continue;
            }
            if (job_->arrays[index].argument->goes_up()) traced.inputs.push_back(address);
            if (job_->arrays[index].argument->comes_down()) traced.output = address;
        }
        return traced;
    }

    void check(lab::Point& point) override {
        point.printed = job_->program->take_printed();
        point.wrong_result = pass_.wrong_result();
        point.check = lab::ResultCheck::none;
        for (const OwnArray& array : job_->arrays) {
            point.payload += Bytes{array.initial.bytes().size()} *
                             (array.argument->role == lab::Argument::Role::inout ? 2 : 1);
            if (array.expected) point.check = lab::ResultCheck::pageable_run;
        }
    }

private:
    const OwnJob* job_;
    RoutedMemory memory_;
    OwnPass pass_;
};

}  // namespace

OwnPoints::OwnPoints(Workbench& bench, const OwnProgram& program, Watchdog& watchdog, Bytes size)
    : job_{.bench = &bench,
           .program = &program,
           .watchdog = &watchdog,
           .n = program.kernel().count_for(size)} {
    std::size_t number = 0;
    std::uint64_t seed = 0;
    for (const lab::Argument& argument : program.kernel().arguments) {
        const std::string name = fmt::format("argument {}", ++number);
        std::size_t field = 0;
        for (const auto& [leaf, place] : argument.leaves()) {
            ++field, ++seed;
            if (leaf->is_buffer())
                job_.arrays.emplace_back(*leaf,
                                         leaf == &argument ? name : fmt::format("{}'s field {}", name, field),
                                         seed, job_.n);
        }
    }
    RoutedMemory memory(bench, own_routes(job_, std::nullopt));
    memory.allocate();
    OwnPass pass(job_, memory);
    pass.reset();
    pass.run();
    for (OwnArray& array : job_.arrays) {
        if (array.argument->comes_down())
            copy_to_ram(array.expected.emplace(Bytes{array.existing.bytes().size()}).bytes(),
                        array.existing.bytes());
    }
}

std::vector<std::string> OwnPoints::unwritten() const {
    std::vector<std::string> names;
    for (const OwnArray& array : job_.arrays) {
        if (array.expected && std::ranges::equal(array.initial.bytes(), array.expected->bytes()))
            names.push_back(array.name);
    }
    return names;
}

RoutedMemory::Costs OwnPoints::time_allocating(lab::Mode mode) const {
    return RoutedMemory(*job_.bench, own_routes(job_, mode)).time_alone();
}

std::unique_ptr<Trial> OwnPoints::start_trial(const lab::Case& asked) const {
    const std::size_t pieces = asked.mode == lab::Mode::overlapped ? overlapped_pieces(asked.size) : 1;
    if (pieces > 1) require_same_result_in_pieces(job_, pieces);
    return std::make_unique<OwnTrial>(job_, asked, pieces);
}

}  // namespace pinscope::measure
