#pragma once

#include <functional>

#include "core/lab/measure/phases.hpp"
#include "core/lab/measure/point_buffers.hpp"
#include "core/model/lab/results.hpp"

namespace pinscope::measure {

/// One trip of a point's data: up, through the kernel, and down.
class Pass {
public:
    Pass(Workbench& bench, const HostArrays& arrays, const PointBuffers& buffers);

    /// Returns when the result is on the host.
    void run() { run(nullptr); }

    lab::Phases split(Nanos whole);

private:
    /// Words of an array.
    struct Range {
        std::size_t first = 0;
        std::size_t last = 0;
    };
    using Launcher = std::function<void(const cuda::Stream&, Range)>;

    [[nodiscard]] Launcher movement_launcher() const;
    [[nodiscard]] Launcher computing_launcher() const;

    void run(const Marks* marks);
    void move(const Marks* marks);
    void move_by_copies(const Marks* marks);
    void compute(const Marks* marks);
    void upload(const cuda::Stream& stream, Range range);
    void download(const cuda::Stream& stream, Range range);
    [[nodiscard]] Range piece(std::size_t index, std::size_t words) const;

    Workbench* bench_;
    const HostArrays* arrays_;
    std::span<const Route> inputs_;
    Route output_;
    bool uploads_;
    bool downloads_;
    bool uploads_in_pieces_;
    bool downloads_in_pieces_;
    std::size_t pieces_;
    Launcher launch_;
    cuda::Event handover_;
};

}  // namespace pinscope::measure
