#include "core/lab/measure/link_watch.hpp"

#include <list>
#include <thread>

#include "core/base/error.hpp"
#include "core/cuda/context.hpp"
#include "core/io/native/encoder.hpp"
#include "core/io/native/wire.hpp"
#include "core/lab/measure/link_counters.hpp"

namespace pinscope::measure {
namespace {

constexpr Nanos watch_interval = std::chrono::microseconds(200);

/// An idle link would otherwise be most of the file.
void add_merging_silence(const std::vector<trace::LinkSample>& samples, events::Encoder& events) {
    const auto is_silent = [](const trace::LinkSample& sample) {
        return sample.to_device + sample.to_host == 0_B;
    };
    for (auto next = samples.begin(); next != samples.end();) {
        trace::LinkSample sample = *next++;
        while (is_silent(sample) && next != samples.end() && is_silent(*next) &&
               sample.span.duration() < 50 * watch_interval) {
            sample.span.end = next++->span.end;
        }
        events.add(events::LinkSample{sample});
    }
}

}  // namespace

void watch_link(const File& output, const std::function<bool()>& should_stop) {
    events::Encoder events;
    try {
        const auto devices = cuda::list_devices();
        const auto cupti = capture::Cupti::load();
        std::list<capture::LinkCounters> counters;
        for (const auto& device : devices)
            counters.emplace_back(cupti, device.ordinal, watch_interval).start();
        for (bool is_last = false; !is_last;
             std::this_thread::sleep_for(std::chrono::milliseconds(is_last ? 0 : 50))) {
            is_last = should_stop();
            events::Loss loss;
            for (auto& gpu : counters) {
                if (is_last) gpu.stop();
                const auto reading = gpu.read();
                loss.records += reading.overflowed ? 1 : 0;
                add_merging_silence(reading.samples, events);
            }
            events.add(loss);
            output.write(wire::framed(wire::Lane::events, events.take()));
        }
    } catch (const GpuError& error) {
        events.add(events::Note{std::string("PCIe bytes were not measured: ") + error.what() + "."});
        output.write(wire::framed(wire::Lane::control, events.take()));
    }
}

}  // namespace pinscope::measure
