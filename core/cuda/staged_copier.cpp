#include "core/cuda/staged_copier.hpp"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/cuda/staging_lane.hpp"

namespace pinscope::cuda {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int most_helpers = 15;

/// Copies tend to come in runs, and waking costs about this much.
constexpr auto linger = std::chrono::microseconds(200);

constexpr Bytes work_for_one_thread = 256_KiB;

int helpers_for_this_machine() {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::clamp(cores - 1, 0, most_helpers);
}

}  // namespace

struct StagedCopier::State {
    explicit State(const StagingOptions& options) : up(options), down(options) {
        const int count = options.threads < 0 ? helpers_for_this_machine() : options.threads;
        for (int helper = 0; helper < count; ++helper) {
            helpers.emplace_back([this](const std::stop_token& stop) { help(stop); });
        }
    }

    bool copy_chunks() {
        const bool copied_up = up.copy_chunk();
        return down.copy_chunk() || copied_up;
    }

    /// Helpers spin during a transfer and for a moment after it, and then sleep.
    void help(const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        while (wake.wait(lock, stop, [this] { return awake < wanted; })) {
            // Each wakes two more, so that the caller pays for one wake-up and all are soon at work.
            const bool more_wanted = ++awake < wanted;
            lock.unlock();
            for (int next = 0; more_wanted && next < 2; ++next) wake.notify_one();
            for (auto last_work = Clock::now(); wanted > 0 || Clock::now() - last_work < linger;) {
                if (copy_chunks()) {
                    last_work = Clock::now();
                } else {
                    std::this_thread::yield();
                }
            }
            lock.lock();
            --awake;
        }
    }

    void call_helpers(std::size_t count) {
        std::unique_lock lock(mutex);
        wanted = count;
        const bool must_wake = awake < count;
        lock.unlock();
        if (must_wake) wake.notify_one();
    }

    StagingLane up;
    StagingLane down;
    std::mutex mutex;
    std::condition_variable_any wake;
    std::size_t awake = 0;
    std::atomic<std::size_t> wanted = 0;
    std::vector<std::jthread> helpers;
};

StagedCopier::StagedCopier(const StagingOptions& options) : state_(std::make_unique<State>(options)) {}
StagedCopier::~StagedCopier() = default;

void StagedCopier::upload(DeviceSpan destination, ConstHostSpan source, const Stream& stream) {
    exchange({.destination = destination, .source = source, .stream = &stream}, {});
}

void StagedCopier::download(HostSpan destination, DeviceSpan source, const Stream& stream) {
    exchange({}, {.destination = destination, .source = source, .stream = &stream});
}

void StagedCopier::exchange(const Upload& upload, const Download& download) {
    State& state = *state_;
    try {
        state.up.begin(upload);
        state.down.begin(download);
        const std::size_t total = upload.source.size() + download.destination.size();
        state.call_helpers(std::min<std::size_t>(state.helpers.size(), total / work_for_one_thread.count));
        while (state.up.is_busy() || state.down.is_busy()) {
            state.up.advance();
            state.down.advance();
            state.copy_chunks();
        }
    } catch (...) {
        state.up.abandon();
        state.down.abandon();
        state.call_helpers(0);
        throw;
    }
    state.call_helpers(0);
}

}  // namespace pinscope::cuda
