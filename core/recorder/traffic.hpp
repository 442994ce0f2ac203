#pragma once

#include <map>
#include <set>

#include "core/lab/client/calibration.hpp"
#include "core/recorder/record_audit.hpp"

namespace pinscope::record {

/// What has been seen so far.
struct LiveTotals {
    struct Copies {
        std::uint64_t count = 0;
        Bytes bytes;
    };
    std::map<trace::HostKind, Copies> copies;
    std::uint64_t kernels = 0;
    std::uint64_t processes = 0;
    std::uint64_t lost_records = 0;
    bool has_stretch = false;
    bool maps_much = false;         ///< A sizeable block was allocated for kernels, or given to one.
    std::uint64_t sudden_ends = 0;  ///< Processes that did not hand over their last records.
};

/// Keeps count of the events as they pass through the launcher.
class Traffic {
public:
    void begin(std::uint32_t channel);
    void set_view(std::uint32_t channel, DeviceView view) { live_[channel].view = std::move(view); }
    void name_gpu(std::uint32_t channel, const events::Gpu& gpu) {
        live_[channel].names[gpu.device] = gpu.name;
    }
    void count(std::uint32_t channel, std::string_view encoded);
    /// The process has handed over all that it had. Returns how many of its calls got no record.
    std::uint64_t hand_over(std::uint32_t channel);
    /// Its connection has closed, or is given up. False if it never said who it was.
    bool end(std::uint32_t channel);
    void end_all();

    [[nodiscard]] const LiveTotals& totals() const { return totals_; }
    /// Once all have ended: one of the model of GPU that copied most to and from the host.
    [[nodiscard]] std::optional<sweep::ChosenGpu> busiest_gpu() const;

private:
    struct Process {
        RecordAudit audit;
        DeviceView view;
        std::map<std::uint32_t, std::string> names;
        std::map<std::uint32_t, Bytes> bytes;  ///< By device.
        std::set<std::uint32_t> sizeable_blocks;
        bool has_begun = false;
        bool has_handed_over = false;
    };
    struct Model {
        Bytes bytes;
        Bytes most;
        sweep::ChosenGpu busiest;
    };

    LiveTotals totals_;
    std::map<std::uint32_t, Process> live_;
    std::map<std::string, Model> models_;
};

}  // namespace pinscope::record
