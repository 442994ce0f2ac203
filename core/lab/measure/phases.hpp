#pragma once

#include <functional>

#include "core/cuda/context.hpp"
#include "core/cuda/stream.hpp"
#include "core/model/lab/results.hpp"

namespace pinscope::measure {

/// Enough pieces that the first and last, which overlap with nothing, are short; few enough that each
/// outlasts the calls that queue it.
inline std::size_t overlapped_pieces(Bytes size) {
    return std::clamp<std::size_t>(size.count / (2_MiB).count, 2, 32);
}

/// Where each phase of a pass ends.
struct Marks {
    cuda::Event start{cuda::Event::Timing::on};
    cuda::Event uploaded{cuda::Event::Timing::on};
    cuda::Event computed{cuda::Event::Timing::on};
    cuda::Event downloaded{cuda::Event::Timing::on};
};

inline void mark(const cuda::Stream& stream, const Marks* marks, const cuda::Event Marks::* which) {
    if (marks != nullptr) stream.record(marks->*which);
}

/// Divides `whole` among upload, kernel and download, in the shares that a few passes with events show.
lab::Phases split_phases(const cuda::Context& context, Nanos whole, std::array<bool, 3> present,
                         const std::function<void(const Marks*)>& run);

}  // namespace pinscope::measure
