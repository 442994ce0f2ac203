#pragma once

#include <condition_variable>

#include "core/tracer/capture.hpp"
#include "core/tracer/inject/connection.hpp"
#include "core/tracer/inject/trigger.hpp"
#include "core/tracer/sampling/host_sampler.hpp"
#include "core/tracer/sampling/modules.hpp"

namespace pinscope::inject {

/// The recording of this process. It is never destroyed, since CUDA may be called until the very end.
class Tracer {
public:
    /// A child of fork() gets a new one.
    static Tracer& instance();

    /// Called as the driver starts. A failure is reported once, and the program runs on.
    void attach();

    /// On the clock of the other events.
    [[nodiscard]] Nanos now() const {
        return std::chrono::system_clock::now().time_since_epoch() + clock_offset_.load();
    }
    [[nodiscard]] bool looks_at_ranges() const {
        return trigger_.kind() == Trigger::Kind::range || keeps_ranges();
    }
    /// Returns whether `--capture` follows it, and then `close_trigger` must come at its end.
    bool open_trigger(std::string_view range);
    void close_trigger();
    /// 0 while ranges are not being recorded.
    std::uint32_t range_name(std::string_view name);
    void add_range(const events::Range& range) { log_.add(range); }

private:
    Tracer();

    [[nodiscard]] bool is_due() const;
    [[nodiscard]] bool keeps_ranges() const;
    /// Begins or ends a stretch, if it is time to. Any thread may call it, and it throws nothing.
    void follow_trigger();
    /// With the switch's mutex held.
    void log_stretch();
    void end_for_good(bool leaves_cupti_alone);
    void run();
    void tick(bool is_last);
    void send(bool is_last);
    void give_up(const char* id, const char* what, const std::exception& error);
    void finish(int exit_code);
    void start_capture();
    static void forget_in_child();

    static inline std::atomic<Tracer*> current = nullptr;

    wire::Settings settings_;
    Trigger trigger_;
    capture::EventLog log_;
    capture::EventLog control_;
    std::optional<Connection> connection_;
    capture::Capture* capture_ = nullptr;
    capture::HostSampler* sampler_ = nullptr;
    capture::ModuleReporter modules_;
    std::atomic<Nanos> clock_offset_{};
    std::atomic<bool> was_attached_ = false;
    std::atomic<bool> is_tracing_ = false;
    std::atomic<int> early_ranges_ = 0;
    bool has_named_gpus_ = false;

    std::mutex switch_mutex_;
    bool may_switch_ = false;
    Nanos stretch_start_{};
    std::string failed_switch_;

    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_running_ = false;
    std::atomic<bool> should_finish_ = false;
    int exit_code_ = 0;
};

}  // namespace pinscope::inject
