#pragma once

#include "core/recorder/collector.hpp"

namespace pinscope::record {

/// Runs the program on this machine.
class Session final : public Recorder {
public:
    /// Starts the program, and records to `sink`, or else to the options' files. Throws InputError or
    /// GpuError if it cannot.
    Session(Options options, Hooks hooks, std::unique_ptr<Sink> sink = nullptr);

    void record() override;
    ExitStatus wait() override;

    void send(int signal) override { program_->send(signal); }
    void set_capturing(bool is_on) override {
        collector_.listener().give_order(is_on ? wire::Order::start : wire::Order::stop);
    }
    [[nodiscard]] const LiveTotals& totals() const override { return collector_.totals(); }
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const override { return saved_; }

private:
    void start_program();
    void collect();
    [[nodiscard]] std::vector<std::string> processes_left() const;

    Options options_;
    Hooks hooks_;
    std::unique_ptr<Sink> sink_;
    Collector collector_;
    wire::Settings settings_;
    Collector::Clock::time_point started_;
    Collector::Clock::time_point last_activity_;  ///< Of the program, or of a process that is being recorded.
    std::optional<ChildProcess> program_;
    std::vector<std::filesystem::path> saved_;
};

}  // namespace pinscope::record
