#pragma once

#include <condition_variable>

#include "core/tracer/cupti.hpp"
#include "core/tracer/sampling/stack_probe.hpp"
#include "core/tracer/stacks/stack_table.hpp"

namespace pinscope::capture {

/// Samples, from a thread of its own, where the threads that have called CUDA are while they make no call. A
/// thread that keeps launching is left alone. It must live on for a good while after retire(): see
/// StackProbe.
class HostSampler {
public:
    HostSampler(const Cupti& cupti, const TracedThreads& threads, StackTable& stacks, Notes& notes);

    void start() { set_state(State::sampling); }
    void stop() { set_state(State::stopped); }
    /// Ends its thread.
    void retire() { set_state(State::retired); }

    /// Encoded RawSamples, up to this moment.
    std::string drain();

private:
    enum class State : std::uint8_t { stopped, sampling, retired };

    struct Watch {
        explicit Watch(std::shared_ptr<TracedThread> watched) : thread(std::move(watched)), probe(*thread) {}

        std::shared_ptr<TracedThread> thread;
        StackProbe probe;
        std::optional<events::RawSample> open;  ///< Grows for as long as the thread stays where it is.
        std::optional<Nanos> cpu_time;
        std::uint64_t python_hash = 0;
        Nanos covered_until{};
    };

    void set_state(State state);
    void run();
    void look_at_all();
    void look_at(Watch& watch, Nanos now);
    /// Leaves a sample open for where the thread is now, or none if that cannot be read.
    void read_stacks(Watch& watch, std::optional<StackProbe::Snapshot> requested, Nanos quiet_since,
                     Nanos now);
    void add_native_sample(Watch& watch, StackProbe::Snapshot snapshot, Nanos now);
    /// Begins a sample that ends at `now`.
    events::RawSample& open(Watch& watch, Nanos quiet_since, Nanos now);
    static void attach(events::RawSample& sample, StackProbe::Snapshot snapshot);
    void close(Watch& watch);

    const Cupti* cupti_;
    const TracedThreads* threads_;
    StackTable* stacks_;
    Notes* notes_;
    bool takes_native_stacks_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    State state_ = State::stopped;
    std::list<Watch> watches_;
    std::uint64_t generation_ = 0;
    PythonStackReader::KnownCode known_code_;
    PythonStackReader::Positions positions_;
    events::Encoder samples_;
};

}  // namespace pinscope::capture
