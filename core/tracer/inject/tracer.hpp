#pragma once

#include <condition_variable>

#include "core/tracer/capture.hpp"
#include "core/tracer/inject/connection.hpp"
#include "core/tracer/inject/trigger.hpp"
#include "core/tracer/sampling/host_sampler.hpp"
#include "core/tracer/sampling/modules.hpp"

namespace pinscope::inject {

/// The recording of this process, or of one block of it. The current one is never destroyed, since CUDA may
/// be called until the very end.
class Tracer {
public:
    explicit Tracer(wire::Settings settings);

    /// A child of fork() gets a new one.
    static Tracer& instance();

    /// Called as the driver starts. A failure is reported once, and the program runs on.
    void attach();
    /// In the place of that: becomes the current one, and records from now on. Throws Error.
    void begin_block(std::vector<std::string> package_folders);
    void end_block();

    /// Tells it from every other tracer that the process has had.
    [[nodiscard]] std::uint64_t serial() const { return serial_; }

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
    void await_hand_over();
    void hand_over();
    void start();
    void start_capture();
    void abandon_start();
    static void forget_in_child();

    static inline std::atomic<Tracer*> current = nullptr;
    static inline std::atomic<std::uint64_t> last_serial = 0;

    std::uint64_t serial_ = ++last_serial;
    std::vector<std::string> package_folders_;
    wire::Settings settings_;
    Trigger trigger_;
    capture::EventLog log_;
    capture::EventLog control_;
    std::optional<Connection> connection_;
    std::unique_ptr<capture::Capture> capture_;
    std::unique_ptr<capture::HostSampler> sampler_;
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
    std::atomic<bool> has_block_ended_ = false;
    std::atomic<bool> should_hand_over_ = false;
    int exit_code_ = 0;
};

}  // namespace pinscope::inject
