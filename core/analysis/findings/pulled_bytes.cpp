#include "core/analysis/findings/pulled_bytes.hpp"

namespace pinscope::analysis {
namespace {

/// The counters include packet headers, which add about this much to the data.
constexpr double with_headers = 1.09;
/// The share of a kernel's time that the samples must cover.
constexpr double least_covered = 0.9;

struct CountedSample {
    trace::Span span;
    double bytes = 0;  ///< That no upload explains.
    Nanos in_kernels{};
};

class CountedSamples {
public:
    explicit CountedSamples(const trace::Trace& trace) : trace_(&trace) {
        for (const trace::LinkSample& sample : trace.link.empty() ? trace.coarse_link : trace.link)
            by_gpu_[sample.gpu].push_back({sample.span, sample.to_device.as_double() / with_headers});
    }

    /// Of a copy or a kernel.
    std::span<CountedSample> during(const auto& work) {
        auto& samples = by_gpu_[trace_->streams[work.stream].gpu];
        const auto first = std::ranges::partition_point(
            samples, [&](const CountedSample& it) { return it.span.end <= work.span.start; });
        return {first, std::find_if(first, samples.end(),
                                    [&](const CountedSample& it) { return it.span.start >= work.span.end; })};
    }

private:
    const trace::Trace* trace_;
    std::map<trace::Id<trace::Gpu>, std::vector<CountedSample>> by_gpu_;
};

double part_of_time(Nanos part, Nanos whole) {
    return whole > Nanos::zero() ? as_double(part) / as_double(whole) : 0;
}

}  // namespace

std::map<std::uint32_t, Bytes> pulled_bytes(const trace::Trace& trace,
                                            std::span<const std::uint32_t> launches) {
    CountedSamples samples(trace);
    for (const trace::Copy& copy : trace.copies) {
        if (copy.direction != trace::Direction::h2d) continue;
        for (CountedSample& sample : samples.during(copy))
            sample.bytes -=
                copy.bytes.as_double() * part_of_time(sample.span.overlap(copy.span), copy.span.duration());
    }
    for (const std::uint32_t row : launches) {
        for (CountedSample& sample : samples.during(trace.launches[row]))
            sample.in_kernels += sample.span.overlap(trace.launches[row].span);
    }
    std::map<std::uint32_t, Bytes> pulled;
    for (const std::uint32_t row : launches) {
        const trace::Launch& launch = trace.launches[row];
        double bytes = 0;
        Nanos covered{};
        for (const CountedSample& sample : samples.during(launch)) {
            bytes += sample.bytes * part_of_time(sample.span.overlap(launch.span), sample.in_kernels);
            covered += sample.span.overlap(launch.span);
        }
        if (part_of_time(covered, launch.span.duration()) >= least_covered)
            pulled[row] = {static_cast<std::uint64_t>(std::max(bytes, 0.0))};
    }
    return pulled;
}

}  // namespace pinscope::analysis
