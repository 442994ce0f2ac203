#include "core/lab/measure/link_watch.hpp"

#include <fmt/format.h>

#include <list>
#include <thread>
#include <utility>

#include "core/base/error.hpp"
#include "core/cuda/context.hpp"
#include "core/io/native/encoder.hpp"
#include "core/io/native/wire.hpp"
#include "core/lab/measure/link_counters.hpp"
#include "core/lab/measure/nvml.hpp"

namespace pinscope::measure {
namespace {

constexpr Nanos watch_interval = std::chrono::microseconds(200);
/// A query takes half a millisecond.
constexpr Nanos totals_interval = std::chrono::milliseconds(10);
/// In a longer time, a 32-bit total may wrap more than once.
constexpr Nanos longest_between_totals = std::chrono::milliseconds(60);

struct TimedTotals {
    Nanos time{};
    std::optional<Nvml::ByteCounts> counts{};
};

/// CUPTI's clock is the system's.
TimedTotals read_totals(const Nvml& nvml, const Nvml::Card& card) {
    const auto now = [] { return std::chrono::system_clock::now().time_since_epoch(); };
    const Nanos before = now();
    const auto counts = nvml.bytes_on_link(card);
    return {before + (now() - before) / 2, counts};
}

Bytes counted_since(std::uint64_t earlier, std::uint64_t later) {
    return {later >= earlier ? later - earlier : static_cast<std::uint32_t>(later - earlier)};
}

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

/// A card that is busy or has no counters does not keep the others from being watched.
std::list<capture::LinkCounters> start_counters(const capture::Cupti& cupti, events::Encoder& events) {
    std::list<capture::LinkCounters> counters;
    std::vector<std::pair<int, std::string>> refusals;
    for (const auto& device : cuda::list_devices()) {
        try {
            std::list<capture::LinkCounters> one;
            one.emplace_back(cupti, device.ordinal, watch_interval).start();
            counters.splice(counters.end(), one);
            events.add(
                events::Gpu{static_cast<std::uint32_t>(device.ordinal), device.name, device.pci_address});
        } catch (const GpuError& error) {
            refusals.emplace_back(device.ordinal, error.what());
        }
    }
    if (counters.empty() && !refusals.empty()) throw GpuError(refusals.front().second);
    for (const auto& [device, why] : refusals)
        events.add(
            events::Note{{"link-not-measured",
                          fmt::format("The PCIe bytes of GPU {} were not measured: {}.", device, why)}});
    return counters;
}

}  // namespace

void watch_link(const File& output, const std::function<bool()>& should_stop) {
    events::Encoder events;
    try {
        const auto cupti = capture::Cupti::load();
        auto counters = start_counters(cupti, events);
        output.write(wire::framed(wire::Lane::control, events.take()));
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
        events.add(events::Note{
            {"link-not-measured", std::string("PCIe bytes were not measured: ") + error.what() + "."}});
        output.write(wire::framed(wire::Lane::control, events.take()));
    }
}

void watch_link_totals(const File& output, const std::function<bool()>& should_stop) {
    const Nvml nvml;
    auto cards = nvml.cards();
    std::erase_if(cards, [&](const Nvml::Card& card) { return !nvml.bytes_on_link(card); });
    if (cards.empty()) return;
    events::Encoder events;
    for (std::uint32_t device = 0; device < cards.size(); ++device)
        events.add(events::Gpu{device, cards[device].name, cards[device].pci_address});
    output.write(wire::framed(wire::Lane::control, events.take()));

    // Each message is a chunk of the file.
    constexpr std::size_t message_size = 512;
    std::vector<TimedTotals> last(cards.size());
    for (bool is_last = false; !is_last;
         std::this_thread::sleep_for(is_last ? Nanos::zero() : totals_interval)) {
        is_last = should_stop();
        for (std::uint32_t device = 0; device < cards.size(); ++device) {
            const TimedTotals now = read_totals(nvml, cards[device]);
            const TimedTotals then = std::exchange(last[device], now);
            if (!now.counts || !then.counts || now.time <= then.time ||
                now.time - then.time > longest_between_totals)
                continue;
            events.add(events::CoarseLinkSample{
                {{.span = {then.time, now.time},
                  .to_device = counted_since(then.counts->to_device, now.counts->to_device),
                  .to_host = counted_since(then.counts->to_host, now.counts->to_host),
                  .device = device}}});
        }
        if (is_last || events.size() >= message_size)
            output.write(wire::framed(wire::Lane::events, events.take()));
    }
}

}  // namespace pinscope::measure
