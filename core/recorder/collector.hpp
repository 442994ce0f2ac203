#pragma once

#include "core/recorder/frame_worker.hpp"
#include "core/recorder/listener.hpp"
#include "core/recorder/recorder.hpp"

namespace pinscope::record {

/// Takes what traced processes and the link's sampler send, finishes it, and hands it to a sink.
class Collector {
public:
    using Clock = wire::Settings::Clock;
    using Tell = std::function<void(const std::string&)>;

    /// The options and the sink must outlive it. Throws GpuError if this build has no tracer.
    Collector(const Options& options, Sink& sink, Tell tell);

    /// What a traced process must be told, for a run that starts now.
    wire::Settings settings_from(Clock::time_point now);
    /// Once the program has started, since this starts a thread and raises the limit of open files.
    void begin();
    /// False if nothing happened in that time.
    bool receive(std::chrono::milliseconds patience);
    /// While the program runs. Asking the driver for its totals may slow one that has no use for them.
    void watch_link_if_mapped();
    void stop_link_sampler();
    /// Turns later processes away, and finishes the frames.
    void close();

    /// After close(). With `should_cancel`, a machine that has no calibration is measured first.
    std::vector<std::filesystem::path> finish(pid_t program, const format::RecordingEnd& end,
                                              const sweep::ShouldCancel& should_cancel);

    void tell_once(const std::string& text);
    /// For every file.
    void note(const trace::Note& note);
    void note_loss(std::string id, std::string text) {
        note({std::move(id), std::move(text), trace::NoteKind::work_missing});
    }

    Listener& listener() { return listener_; }
    [[nodiscard]] const LiveTotals& totals() const { return traffic_.totals(); }

private:
    void start_link_sampler(const char* kind);
    void share_out_descriptors();
    void take(std::uint32_t channel, wire::Lane lane, std::string_view encoded);
    void take_control(std::uint32_t channel, std::string_view encoded);
    std::optional<lab::Run> calibration(const sweep::ShouldCancel& should_cancel);

    const Options* options_;
    Sink* sink_;
    Tell tell_;
    std::filesystem::path folder_;
    Listener listener_;
    std::optional<FrameWorker> frames_;
    Clock::time_point begin_ = Clock::time_point::max();
    std::optional<ChildProcess> link_sampler_;
    Traffic traffic_;
    events::Encoder last_events_;  ///< The launcher's own, which end every file.
    std::set<std::string> told_;
    std::set<std::uint32_t> may_end_;  ///< The processes whose last word was MayEnd.
    bool sampler_has_answered_ = false;
};

}  // namespace pinscope::record
