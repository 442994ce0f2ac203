#include "core/recorder/traffic.hpp"

#include "core/io/native/decoder.hpp"

namespace pinscope::record {

void Traffic::begin(std::uint32_t channel) {
    ++totals_.processes;
    live_[channel].has_begun = true;
}

void Traffic::count(std::uint32_t channel, std::string_view encoded) {
    Process& process = live_[channel];
    events::Decoder::each(encoded, [&]<class Event>(const Event& event) {
        process.audit(event);
        if constexpr (std::is_same_v<Event, events::Copy>) {
            auto& total = totals_.copies[event.host_kind];
            ++total.count;
            total.bytes += event.bytes;
            if (trace::crosses_link(event.direction)) process.bytes[event.work.device] += event.bytes;
        } else if constexpr (std::is_same_v<Event, events::Kernel>) {
            ++totals_.kernels;
            // Mapped traffic is priced by the calibration too.
            if (totals_.maps_much) process.bytes.try_emplace(event.work.device);
        } else if constexpr (std::is_same_v<Event, events::BlockPinned>) {
            if (event.bytes < trace::sizeable_mapping) return;
            process.sizeable_blocks.insert(event.block);
            totals_.maps_much = totals_.maps_much || event.flavour == trace::Flavour::mapped;
        } else if constexpr (std::is_same_v<Event, events::BlockReleased>) {
            process.sizeable_blocks.erase(event.block);
        } else if constexpr (std::is_same_v<Event, events::HostPointer>) {
            totals_.maps_much = totals_.maps_much || process.sizeable_blocks.contains(event.block);
        } else if constexpr (std::is_same_v<Event, events::Stretch>) {
            totals_.has_stretch = true;
        } else if constexpr (std::is_same_v<Event, events::Loss>) {
            totals_.lost_records += event.records;
        }
    });
    process.audit.end_batch();
}

std::uint64_t Traffic::hand_over(std::uint32_t channel) {
    Process& process = live_[channel];
    process.has_handed_over = true;
    const std::uint64_t unanswered = process.audit.unanswered();
    totals_.lost_records += unanswered;
    return unanswered;
}

bool Traffic::end(std::uint32_t channel) {
    const auto entry = live_.extract(channel);
    if (!entry || !entry.mapped().has_begun) return false;
    Process& process = entry.mapped();
    if (!process.has_handed_over) ++totals_.sudden_ends;
    for (const auto& [device, bytes] : process.bytes) {
        Model& model = models_[process.names[device]];
        model.bytes += bytes;
        if (bytes < model.most) continue;
        model.most = bytes;
        model.busiest = {static_cast<int>(device), process.view};
    }
    return true;
}

void Traffic::end_all() {
    while (!live_.empty()) end(live_.begin()->first);
}

std::optional<sweep::ChosenGpu> Traffic::busiest_gpu() const {
    const auto busiest =
        std::ranges::max_element(models_, {}, [](const auto& entry) { return entry.second.bytes; });
    return busiest != models_.end() ? std::optional(busiest->second.busiest) : std::nullopt;
}

}  // namespace pinscope::record
