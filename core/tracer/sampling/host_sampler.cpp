#include "core/tracer/sampling/host_sampler.hpp"

#include <random>

#include "core/base/own_thread.hpp"

namespace pinscope::capture {
namespace {

using namespace std::chrono_literals;

/// Looks come at random in this range, so that they do not keep step with the program's loop.
constexpr std::pair<Nanos, Nanos> time_between_looks{500us, 1500us};
/// A shorter silence is a framework's way to its next launch, which the launches' stacks show.
constexpr Nanos least_silence = 200us;
/// A sample stands for no more than this before it, as when the process was stopped.
constexpr Nanos longest_reach = 12ms;
/// With many threads it looks less often, and so keeps to this part of a core.
constexpr int one_part_of_a_core_in = 10;
constexpr Bytes most_undrained = 8_MiB;

/// A blocked thread's stack is read at once. A running one is asked for it, and its `last_answer` serves
/// meanwhile.
std::optional<StackProbe::Snapshot> native_stack(StackProbe& probe,
                                                 std::optional<StackProbe::Snapshot> last_answer) {
    if (auto blocked = probe.take_if_blocked()) return blocked;
    probe.request();
    return last_answer;
}

}  // namespace

HostSampler::HostSampler(const Cupti& cupti, const TracedThreads& threads, StackTable& stacks, Notes& notes)
    : cupti_(&cupti), threads_(&threads), stacks_(&stacks), notes_(&notes) {
    start_own_thread("pinscope-sample", [this] { run(); }).detach();
}

void HostSampler::set_state(State state) {
    const std::scoped_lock lock(mutex_);
    for (Watch& watch : watches_) {
        close(watch);
        watch.covered_until = cupti_->now();
    }
    if (state_ != State::retired) state_ = state;
    changed_.notify_all();
}

void HostSampler::run() {
    std::unique_lock lock(mutex_);
    try {
        changed_.wait(lock, [&] { return state_ != State::stopped; });
        takes_native_stacks_ = state_ == State::sampling && StackProbe::prepare();
        if (state_ == State::sampling && !takes_native_stacks_) {
            notes_->add(
                {"no-native-samples",
                 "The host's samples have no native frames: those need Linux 5.10 on x86-64, with glibc."});
        }
        std::minstd_rand random(std::random_device{}());
        std::uniform_int_distribution pause(time_between_looks.first.count(),
                                            time_between_looks.second.count());
        while (changed_.wait(lock, [&] { return state_ != State::stopped; }), state_ == State::sampling) {
            const auto began = std::chrono::steady_clock::now();
            look_at_all();
            const Nanos taken = std::chrono::steady_clock::now() - began;
            changed_.wait_until(
                lock, began + std::clamp(taken * one_part_of_a_core_in, Nanos(pause(random)), Nanos(100ms)));
        }
    } catch (const std::exception&) {
        state_ = State::retired;
    }
    for (Watch& watch : watches_) watch.probe.cancel();
}

void HostSampler::look_at_all() {
    if (const std::uint64_t now = threads_->generation(); std::exchange(generation_, now) != now) {
        for (auto& thread : threads_->all()) {
            if (std::ranges::count(watches_, thread, &Watch::thread) == 0)
                watches_.emplace_back(std::move(thread));
        }
    }
    watches_.remove_if([&](Watch& watch) {
        if (!watch.thread->has_ended) {
            look_at(watch, cupti_->now());
            return false;
        }
        close(watch);
        return !watch.thread->cpu_time();
    });
}

void HostSampler::add_native_sample(Watch& watch, StackProbe::Snapshot snapshot, Nanos now) {
    const Nanos then = now - snapshot.age;
    const Nanos since = watch.covered_until;
    if (then < std::max(snapshot.quiet_since + least_silence, since)) return;
    positions_.clear();
    // The timer cannot fire inside a system call, so the thread may have been there since it was set.
    events::RawSample& sample = open(watch, snapshot.quiet_since, then);
    sample.span.start = std::max(snapshot.quiet_since, since);
    attach(sample, std::move(snapshot));
    close(watch);
}

void HostSampler::look_at(Watch& watch, Nanos now) {
    auto requested = watch.probe.take_requested();
    // With no Python to go with it, a snapshot stands by itself, whatever the thread has done since.
    if (requested && !watch.thread->is_pythons && watch.python_hash == 0) {
        add_native_sample(watch, std::move(*requested), now);
        requested.reset();
    }

    const Nanos quiet_since = watch.thread->quiet_since;
    if (quiet_since == 0ns || now < quiet_since + least_silence) return close(watch);
    if (watch.open && watch.open->span.start < quiet_since) close(watch);
    const auto cpu_time = watch.thread->cpu_time();
    const bool has_run = std::exchange(watch.cpu_time, cpu_time) != cpu_time;
    if (has_run || !watch.open || (takes_native_stacks_ && watch.open->instruction == 0))
        read_stacks(watch, std::move(requested), quiet_since, now);
    if (watch.open) watch.covered_until = watch.open->span.end = now;
}

void HostSampler::read_stacks(Watch& watch, std::optional<StackProbe::Snapshot> requested, Nanos quiet_since,
                              Nanos now) {
    stacks_->python().read_other(*watch.thread, known_code_, positions_);
    const std::uint64_t hash = StackTable::hash_of(0, positions_);
    const bool has_stayed = std::exchange(watch.python_hash, hash) == hash && watch.open;
    if (requested && (!has_stayed || now - requested->age < watch.open->span.start)) requested.reset();
    // A thread that moves through Python is in no native call for long.
    std::optional<StackProbe::Snapshot> native;
    if (takes_native_stacks_ && (has_stayed || positions_.empty()))
        native = native_stack(watch.probe, std::move(requested));
    if (!native && positions_.empty()) return close(watch);
    if (!has_stayed || (native && watch.open->instruction != 0)) open(watch, quiet_since, now);
    if (native) attach(*watch.open, std::move(*native));
}

events::RawSample& HostSampler::open(Watch& watch, Nanos quiet_since, Nanos now) {
    close(watch);
    watch.open = {.span = {std::max({quiet_since, watch.covered_until, now - longest_reach}), now},
                  .thread = watch.thread->number,
                  .python = stacks_->frames_of(positions_)};
    watch.covered_until = now;
    return *watch.open;
}

void HostSampler::attach(events::RawSample& sample, StackProbe::Snapshot snapshot) {
    sample.instruction = snapshot.instruction;
    sample.stack_pointer = snapshot.stack_pointer;
    sample.frame_pointer = snapshot.frame_pointer;
    sample.memory = std::move(snapshot.memory);
}

void HostSampler::close(Watch& watch) {
    const auto sample = std::exchange(watch.open, std::nullopt);
    if (sample && sample->span.duration() > 0ns && samples_.size() < most_undrained.count)
        samples_.add(*sample);
}

std::string HostSampler::drain() {
    const std::scoped_lock lock(mutex_);
    for (Watch& watch : watches_) {
        if (!watch.open || watch.open->span.duration() == 0ns) continue;
        samples_.add(*watch.open);
        watch.open->span.start = watch.open->span.end;
        watch.open->memory.clear();
    }
    known_code_.clear();
    return samples_.take();
}

}  // namespace pinscope::capture
