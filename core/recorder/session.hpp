#pragma once

#include "core/base/child_process.hpp"
#include "core/recorder/frame_worker.hpp"
#include "core/recorder/listener.hpp"

namespace pinscope::record {

struct Options {
    Command command;
    std::optional<std::string> output{};  ///< May hold patterns.
    bool may_replace = false;
    bool deep = false;
    bool link = false;
    bool reads_arguments = true;
    bool is_private = false;
    bool calibrates = true;
    Nanos delay{};
    std::optional<Nanos> duration{};
};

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
};

/// One run of a program under the tracer. Once the program has started, nothing that goes wrong here ends it.
class Session {
public:
    struct Hooks {
        std::function<void(const std::string&)> tell;
        /// Called several times a second. Returning false stops the waiting for children that outlive the
        /// program.
        std::function<bool(Session&)> tick;
    };

    /// Starts the program. Throws InputError or GpuError if it cannot.
    Session(Options options, Hooks hooks);

    /// Returns when the program and its traced children have ended, or the duration is over, with the files
    /// whole.
    void record();
    /// Returns when the program has ended.
    ExitStatus wait();

    void send(int signal) const { program_->send(signal); }
    [[nodiscard]] const LiveTotals& totals() const { return totals_; }
    [[nodiscard]] std::vector<std::filesystem::path> files() const { return files_.paths(); }

private:
    void start_link_sampler();
    void start_program();
    void collect();
    bool receive(std::chrono::milliseconds patience);
    void take_control(std::uint32_t channel, std::string_view encoded);
    void count(std::string_view encoded);
    void note(const std::string& text);
    void calibrate(bool may_measure);

    Options options_;
    Hooks hooks_;
    Listener listener_;
    RecordingFiles files_;
    std::optional<FrameWorker> frames_;
    wire::Settings settings_;
    wire::Settings::Clock::time_point started_;
    std::optional<ChildProcess> link_sampler_;
    std::optional<ChildProcess> program_;
    LiveTotals totals_;
    std::optional<int> device_;  ///< The first that a copy to or from the host used.
    std::vector<std::string> notes_;
    bool sampler_has_answered_ = false;
    bool has_told_of_children_ = false;
};

}  // namespace pinscope::record
