#pragma once

#include "core/base/child_process.hpp"
#include "core/model/capture_trigger.hpp"
#include "core/recorder/frame_worker.hpp"
#include "core/recorder/listener.hpp"
#include "core/recorder/traffic.hpp"

namespace pinscope::record {

struct Options {
    Command command;
    std::optional<std::string> output{};  ///< May hold patterns.
    bool may_replace = false;
    bool deep = false;
    bool light = false;
    bool link = false;
    bool guards_reads = false;
    bool reads_arguments = true;
    bool is_private = false;
    bool calibrates = true;
    Nanos delay{};
    std::optional<Nanos> duration{};
    trace::CaptureTrigger capture{};
};

/// One run of a program under the tracer. Once the program has started, nothing that goes wrong here ends it.
class Session {
public:
    struct Hooks {
        std::function<void(const std::string&)> tell;
        /// Called several times a second. Returning false stops the waiting for children that outlive the
        /// program.
        std::function<bool(Session&)> tick;
        /// Just before the program starts, and before there is any other thread.
        std::function<void(Command&)> prepare{};
        std::function<void(pid_t)> started{};
        /// Whether to stop waiting for an output pipe that takes nothing. Any thread may ask.
        std::function<bool()> should_give_up{};
    };

    /// Starts the program. Throws InputError or GpuError if it cannot.
    Session(Options options, Hooks hooks);

    /// Returns when the program and its traced children have ended, or the duration is over, with the files
    /// whole.
    void record();
    /// Returns when the program has ended.
    ExitStatus wait();

    void send(int signal) const { program_->send(signal); }
    /// Begins or ends a stretch of a capture by signal. From a hook.
    void set_capturing(bool is_on) { listener_.give_order(is_on ? wire::Order::start : wire::Order::stop); }
    [[nodiscard]] const LiveTotals& totals() const { return traffic_.totals(); }
    /// After record(): the files that were saved whole.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return saved_; }

private:
    void start_link_sampler(const char* kind);
    void start_program();
    void share_out_descriptors();
    void collect();
    [[nodiscard]] std::vector<std::string> processes_left() const;
    void stop_link_sampler();
    bool receive(std::chrono::milliseconds patience);
    void take(std::uint32_t channel, wire::Lane lane, std::string_view encoded);
    void take_control(std::uint32_t channel, std::string_view encoded);
    void tell_once(const std::string& text);
    /// For every file.
    void note(const trace::Note& note);
    void note_loss(std::string id, std::string text) {
        note({std::move(id), std::move(text), trace::NoteKind::work_missing});
    }
    std::optional<lab::Run> calibration(bool may_measure);

    Options options_;
    Hooks hooks_;
    Listener listener_;
    RecordingFiles files_;
    std::optional<FrameWorker> frames_;
    wire::Settings settings_;
    wire::Settings::Clock::time_point started_;
    wire::Settings::Clock::time_point
        last_activity_;  ///< Of the program, or of a process that is being recorded.
    std::optional<ChildProcess> link_sampler_;
    std::optional<ChildProcess> program_;
    Traffic traffic_;
    events::Encoder last_events_;  ///< The launcher's own, which end every file.
    std::set<std::string> told_;
    std::vector<std::filesystem::path> saved_;
    bool sampler_has_answered_ = false;
};

}  // namespace pinscope::record
