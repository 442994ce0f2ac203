#include "core/lab/measure/own_pass.hpp"

#include <cstring>

#include "core/lab/measure/host_arrays.hpp"

namespace pinscope::measure {

OwnPass::OwnPass(const OwnJob& job, const RoutedMemory& memory, std::size_t most_pieces)
    : job_(&job), routes_(memory.routes()) {
    const std::uint64_t alignment = most_pieces > 1 ? job.program->kernel().piece_alignment() : 1;
    const std::uint64_t length = divide_up(divide_up(job.n, most_pieces), alignment) * alignment;
    for (std::uint64_t first = 0; first < job.n; first += length)
        pieces_.push_back(piece_of(first, std::min(job.n, first + length)));
}

OwnPass::Piece OwnPass::piece_of(std::uint64_t first, std::uint64_t last) const {
    Piece piece{.first = first, .last = last, .shape = job_->program->shape_for(last - first)};
    std::size_t array = 0;
    for (const lab::Argument& argument : job_->program->kernel().arguments) {
        std::vector<std::byte> packed(argument.size().count);
        for (const auto& [leaf, place] : argument.leaves()) {
            const std::uint64_t value =
                leaf->is_buffer() ? routes_[array].for_kernel().address + part_of(array, piece).first.count
                                  : leaf->bits(last - first);
            array += leaf->is_buffer() ? 1U : 0U;
            std::memcpy(&packed[place.count], &value, leaf->size().count);
        }
        if (argument.global.empty())
            piece.pointers.push_back(piece.parameters.emplace_back(std::move(packed)).data());
    }
    return piece;
}

std::pair<Bytes, Bytes> OwnPass::part_of(std::size_t array, const Piece& piece) const {
    const lab::Argument& argument = *job_->arrays[array].argument;
    const std::uint64_t first = argument.length.is_of_n ? argument.length.at(piece.first) : 0;
    return {argument.type->size * first, argument.type->size * (argument.length.at(piece.last) - first)};
}

void OwnPass::reset() const {
    const cuda::Stream& stream = job_->bench->compute;
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const Route& route = routes_[index];
        copy_to_ram(route.host, job_->arrays[index].initial.bytes());
        if (route.is_copied())
            stream.fill({route.device.address, route.device.size + route.slack}, std::byte{0});
    }
    stream.synchronize();
    bind_globals();
}

void OwnPass::bind_globals() const {
    const cuda::Stream& stream = job_->bench->compute;
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const std::string& name = job_->arrays[index].argument->global;
        if (name.empty()) continue;
        const std::uint64_t address = routes_[index].for_kernel().address;
        stream.upload(job_->program->global(name), std::as_bytes(std::span(&address, 1)));
        stream.synchronize();
    }
}

void OwnPass::copy(Way way, const cuda::Stream& stream, const Piece& piece) {
    const bool is_up = way == &lab::Argument::goes_up;
    // An array of a fixed length goes up with the first piece, and comes down with the last.
    const bool takes_whole_arrays = is_up ? piece.first == 0 : piece.last == job_->n;
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const Route& route = routes_[index];
        const lab::Argument& argument = *job_->arrays[index].argument;
        if (!route.is_copied() || !(argument.*way)() || (!argument.length.is_of_n && !takes_whole_arrays))
            continue;
        const auto [offset, length] = part_of(index, piece);
        const auto host = route.host.subspan(offset.count, length.count);
        const auto device = route.device.subspan(offset, length);
        is_up ? job_->bench->upload(route.mode, device, host, stream)
              : job_->bench->download(route.mode, host, device, stream);
    }
}

void OwnPass::run(const Marks* marks) {
    const Watchdog::Watch watch(*job_->watchdog);
    const cuda::Stream& compute = job_->bench->compute;
    const cuda::Stream& up = pieces() > 1 ? job_->bench->up : compute;
    const cuda::Stream& down = pieces() > 1 ? job_->bench->down : compute;
    const auto hand_over = [&](const cuda::Stream& from, const cuda::Stream& to) {
        if (&from == &to) return;
        from.record(handover_);
        to.wait_for(handover_);
    };
    mark(compute, marks, &Marks::start);
    if (marks != nullptr) marks->start.synchronize();
    for (Piece& piece : pieces_) {
        const Marks* ending = &piece == &pieces_.back() ? marks : nullptr;
        copy(&lab::Argument::goes_up, up, piece);
        mark(up, ending, &Marks::uploaded);
        hand_over(up, compute);
        job_->program->function().launch(compute, piece.shape, piece.pointers.data());
        mark(compute, ending, &Marks::computed);
        hand_over(compute, down);
        copy(&lab::Argument::comes_down, down, piece);
    }
    mark(down, marks, &Marks::downloaded);
    down.synchronize();
}

bool OwnPass::is_copied(Way way) const {
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        if (routes_[index].is_copied() && (job_->arrays[index].argument->*way)()) return true;
    }
    return false;
}

lab::Phases OwnPass::split(Nanos whole) {
    bind_globals();
    return split_phases(job_->bench->context, whole,
                        {is_copied(&lab::Argument::goes_up), true, is_copied(&lab::Argument::comes_down)},
                        [this](const Marks* marks) { run(marks); });
}

std::optional<std::string> OwnPass::wrong_result() const {
    for (std::size_t index = 0; index < routes_.size(); ++index) {
        const OwnArray& array = job_->arrays[index];
        if (!array.expected) continue;
        if (auto difference = array.difference(
                quick_to_read(routes_[index], routes_[index].existing, job_->bench->compute)))
            return difference;
    }
    return std::nullopt;
}

}  // namespace pinscope::measure
