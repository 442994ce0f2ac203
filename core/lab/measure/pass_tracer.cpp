#include "core/lab/measure/pass_tracer.hpp"

#include "core/base/error.hpp"

namespace pinscope::measure {
namespace {

constexpr Nanos sampling_interval = std::chrono::microseconds(100);

/// Spins, since a sleep would let the core cool down just before the pass.
void idle_for(Nanos time) {
    const auto end = std::chrono::steady_clock::now() + time;
    while (std::chrono::steady_clock::now() < end) {
    }
}

std::string without_link_bytes(const GpuError& error) {
    return std::string("PCIe bytes were not measured: ") + error.what() + ".";
}

}  // namespace

PassTracer::PassTracer(int device, Notify notify) : notify_(std::move(notify)) {
    capture::Cupti::try_each([&](const capture::Cupti& cupti) { capture_.emplace(cupti, log_); });
    try {
        link_.emplace(capture_->cupti(), device, sampling_interval);
    } catch (const GpuError& error) {
        notify_(without_link_bytes(error));
    }
}

void PassTracer::with_link(const std::function<void(capture::LinkCounters&)>& step) {
    try {
        if (link_) step(*link_);
    } catch (const GpuError& error) {
        link_.reset();
        notify_(without_link_bytes(error));
    }
}

std::string PassTracer::trace(const std::function<void()>& prepare, const std::function<void()>& pass) {
    capture_->start();
    trace::Span span;
    try {
        prepare();
        capture_->begin_afresh();
        // The margins keep the traffic of starting and stopping the counters out of the pass's samples.
        with_link([](auto& link) {
            link.start();
            idle_for(2 * sampling_interval);
        });
        span.start = capture_->cupti().now();
        pass();
        span.end = capture_->cupti().now();
    } catch (const GpuError&) {
        with_link([](auto& link) { link.stop(); });
        capture_->stop();
        throw;
    }
    with_link([&](auto& link) {
        idle_for(3 * sampling_interval);
        link.stop();
        const auto reading = link.read();
        if (reading.overflowed) {
            notify_("The counters' buffer overflowed in a long pass, so its PCIe bytes are left out.");
            return;
        }
        for (const auto& sample : reading.samples) {
            const bool is_near = sample.span.end > span.start - sampling_interval &&
                                 sample.span.start < span.end + sampling_interval;
            if (is_near) log_.add(events::LinkSample{sample});
        }
    });
    capture_->flush();
    std::string events = log_.drain();
    capture_->stop();
    return events;
}

}  // namespace pinscope::measure
