#include "core/lab/measure/pass.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/shapes.hpp"

namespace pinscope::measure {
namespace {

using kernels::Word;
using lab::Mode;
using In = cuda::DevicePointer<const Word>;
using Out = cuda::DevicePointer<Word>;
using Size = std::size_t;

constexpr Bytes word{sizeof(Word)};

cuda::LaunchShape shape_for(Size threads) {
    return cuda::LaunchShape::covering(threads, kernels::threads_per_block);
}

}  // namespace

Pass::Pass(Workbench& bench, const HostArrays& arrays, const PointBuffers& buffers)
    : bench_(&bench),
      arrays_(&arrays),
      inputs_(buffers.inputs()),
      output_(buffers.output()),
      uploads_(!inputs_.empty() && inputs_.front().is_copied()),
      downloads_(output_.is_copied()),
      uploads_in_pieces_(uploads_ && inputs_.front().mode == Mode::overlapped),
      downloads_in_pieces_(downloads_ && output_.mode == Mode::overlapped),
      pieces_(uploads_in_pieces_ || downloads_in_pieces_ ? overlapped_pieces(arrays.sizes().input) : 1),
      launch_(arrays.kernel().only_moves() ? movement_launcher() : computing_launcher()) {}

Pass::Launcher Pass::movement_launcher() const {
    const bool pulls = !inputs_.empty() && !uploads_;
    const bool pushes = !output_.host.empty() && !downloads_;
    if (!pulls && !pushes) return nullptr;
    const Size n = arrays_->input_words();
    const auto shape = shape_for(divide_up(n, 4));
    const Route in = pulls ? inputs_.front() : Route{};
    const Route out = output_;
    if (pulls && pushes) {
        return [=, kernel = bench_->kernel<In, Out, In, Out, Size>(arrays_->kernel())](
                   const cuda::Stream& stream, Range) {
            kernel.launch(stream, shape, {in.mapped.address}, {in.device.address}, {out.device.address},
                          {out.mapped.address}, n);
        };
    }
    const auto kernel = bench_->kernel<In, Out, Size>(lab::kernel_named(pulls ? "upload" : "download"));
    const auto from = (pulls ? in.mapped : out.device).as<const Word>();
    const auto to = (pulls ? in.device : out.mapped).as<Word>();
    return [=](const cuda::Stream& stream, Range) { kernel.launch(stream, shape, from, to, n); };
}

Pass::Launcher Pass::computing_launcher() const {
    const auto& info = arrays_->kernel();
    const auto with_inputs = [&](auto... inputs) -> Launcher {
        const auto kernel = bench_->kernel<decltype(inputs)..., Out, Size, Size, Size>(info);
        return [kernel, inputs..., out = output_.for_kernel().as<Word>(), n = arrays_->input_words(),
                threads = info.threads_per_output](const cuda::Stream& stream, Range range) {
            kernel.launch(stream, shape_for((range.last - range.first) * threads), inputs..., out, n,
                          range.first, range.last);
        };
    };
    const auto input = [&](Size index) { return inputs_[index].for_kernel().as<const Word>(); };
    if (inputs_.empty()) return with_inputs();
    return inputs_.size() == 1 ? with_inputs(input(0)) : with_inputs(input(0), input(1));
}

Pass::Range Pass::piece(Size index, Size words) const {
    const Size alignment = words >= pieces_ * 1024 ? 1024 : 1;
    const Size length = divide_up(divide_up(words, pieces_), alignment) * alignment;
    return {.first = std::min(words, index * length), .last = std::min(words, (index + 1) * length)};
}

void Pass::upload(const cuda::Stream& stream, Range range) {
    if (range.first >= range.last) return;
    const Bytes offset = word * range.first;
    const Bytes length = word * (range.last - range.first);
    for (const Route& route : inputs_) {
        const auto host = route.host.subspan(offset.count, length.count);
        bench_->upload(route.mode, route.device.subspan(offset, length), host, stream);
    }
}

void Pass::download(const cuda::Stream& stream, Range range) {
    if (range.first >= range.last) return;
    const Bytes offset = word * range.first;
    const Bytes length = word * (range.last - range.first);
    const auto host = output_.host.subspan(offset.count, length.count);
    bench_->download(output_.mode, host, output_.device.subspan(offset, length), stream);
}

void Pass::move_by_copies(const Marks* marks) {
    const Size n = arrays_->input_words();
    const auto send_up = [&] {
        if (!uploads_) return;
        for (Size index = 0; index < (uploads_in_pieces_ ? pieces_ : 1); ++index) {
            upload(bench_->up, uploads_in_pieces_ ? piece(index, n) : Range{.last = n});
        }
        mark(bench_->up, marks, &Marks::uploaded);
    };
    const auto bring_down = [&] {
        if (!downloads_) return;
        for (Size index = 0; index < (downloads_in_pieces_ ? pieces_ : 1); ++index) {
            download(bench_->down, downloads_in_pieces_ ? piece(index, n) : Range{.last = n});
        }
        mark(bench_->down, marks, &Marks::downloaded);
    };
    if (uploads_ && downloads_ && inputs_.front().mode == Mode::staged && output_.mode == Mode::staged) {
        bench_->staged.exchange({inputs_.front().device, inputs_.front().host, &bench_->up},
                                {output_.host, output_.device, &bench_->down});
        mark(bench_->up, marks, &Marks::uploaded);
        mark(bench_->down, marks, &Marks::downloaded);
    } else if (uploads_ && lab::is_copied_by_cpu(inputs_.front().mode) &&
               !lab::is_copied_by_cpu(output_.mode)) {
        // A copy that holds the CPU is queued last, so that the other direction is under way meanwhile.
        bring_down();
        send_up();
    } else {
        send_up();
        bring_down();
    }
}

void Pass::move(const Marks* marks) {
    if (launch_) {
        launch_(bench_->compute, {});
        mark(bench_->compute, marks, &Marks::computed);
    }
    move_by_copies(marks);
    if (uploads_) bench_->up.synchronize();
    if (launch_) bench_->compute.synchronize();
    if (downloads_) bench_->down.synchronize();
}

void Pass::compute(const Marks* marks) {
    const cuda::Stream& compute = bench_->compute;
    const cuda::Stream& up = uploads_in_pieces_ ? bench_->up : compute;
    const cuda::Stream& down = downloads_in_pieces_ ? bench_->down : compute;
    const auto hand_over = [&](const cuda::Stream& from, const cuda::Stream& to) {
        from.record(handover_);
        to.wait_for(handover_);
    };
    const Size n = arrays_->input_words();
    Size uploaded = uploads_ ? 0 : n;
    for (Size index = 0; index < pieces_; ++index) {
        const Range range = piece(index, arrays_->output_words());
        if (range.first == range.last) break;
        const Size needed = uploads_in_pieces_ ? arrays_->kernel().input_needed(n, range.last) : n;
        if (uploaded < needed) {
            upload(up, {.first = std::exchange(uploaded, needed), .last = needed});
            if (uploaded == n) mark(up, marks, &Marks::uploaded);
            if (uploads_in_pieces_) hand_over(up, compute);
        }
        launch_(compute, range);
        if (downloads_in_pieces_) {
            hand_over(compute, down);
            download(down, range);
        }
    }
    mark(compute, marks, &Marks::computed);
    if (downloads_ && !downloads_in_pieces_) download(down, {.last = arrays_->output_words()});
    mark(down, marks, &Marks::downloaded);
    down.synchronize();
}

void Pass::run(const Marks* marks) {
    if (marks != nullptr) {
        bench_->compute.record(marks->start);
        marks->start.synchronize();
    }
    arrays_->kernel().only_moves() ? move(marks) : compute(marks);
}

lab::Phases Pass::split(Nanos whole) {
    return split_phases(bench_->context, whole, {uploads_, launch_ != nullptr, downloads_},
                        [this](const Marks* marks) { run(marks); });
}

}  // namespace pinscope::measure
