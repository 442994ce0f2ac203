#pragma once

#include <condition_variable>

#include "core/tracer/capture.hpp"
#include "core/tracer/inject/connection.hpp"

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
    /// 0 while ranges are not being recorded.
    std::uint32_t range_name(std::string_view name);
    void add_range(const events::Range& range) { log_.add(range); }

private:
    Tracer();

    void run();
    void tick(bool is_last);
    void send(bool is_last);
    void give_up(const char* what, const std::exception& error);
    void finish(int exit_code);
    void start_capture();
    static void forget_in_child();

    static inline std::atomic<Tracer*> current = nullptr;

    wire::Settings settings_;
    capture::EventLog log_;
    capture::EventLog control_;
    std::optional<Connection> connection_;
    capture::Capture* capture_ = nullptr;
    std::atomic<Nanos> clock_offset_{};
    std::atomic<bool> was_attached_ = false;
    std::atomic<bool> is_tracing_ = false;
    std::atomic<int> early_ranges_ = 0;
    bool has_named_gpus_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_running_ = false;
    std::atomic<bool> should_finish_ = false;
    int exit_code_ = 0;
};

}  // namespace pinscope::inject
