#include "core/cuda/copy_crew.hpp"

#include <algorithm>
#include <bit>

#include "core/base/error.hpp"
#include "core/base/host_system.hpp"
#include "core/base/own_thread.hpp"

namespace pinscope::cuda {
namespace {

/// Copies tend to come in runs, and one that must wake its helpers loses some 60 us.
constexpr auto usual_linger = std::chrono::microseconds(300);

/// Spinning would then spend time that the program needs.
bool is_under_quota() {
    const auto quota = HostSystem().cpu_quota();
    return quota && *quota < static_cast<double>(allowed_cores().size());
}

}  // namespace

int CopyCrew::usable_cores() {
    const auto cores = static_cast<double>(allowed_cores().size());
    return std::max(1, static_cast<int>(std::min(cores, HostSystem().cpu_quota().value_or(cores))));
}

std::thread CopyCrew::start_thread(const std::vector<int>& cores, const std::function<void()>& work) {
    // A fault in the program's memory must reach the program's handler, as it would in the driver's copy.
    return start_own_thread("pinscope-copy",
                            [cores, work] {
                                stay_on(cores);
                                work();
                            },
                            {SIGSEGV, SIGBUS});
}

CopyCrew::CopyCrew(std::vector<int> cores)
    : cores_(std::move(cores)), linger_(is_under_quota() ? std::chrono::microseconds(0) : usual_linger) {}

CopyCrew::~CopyCrew() {
    is_ending_ = true;
    for (Helper& helper : helpers_) helper.wake();
    for (Helper& helper : helpers_) {
        if (helper.thread.joinable()) helper.thread.join();
    }
}

CopyCrew::Queue CopyCrew::take_queue() {
    const std::scoped_lock lock(mutex_);
    const auto free = static_cast<std::size_t>(std::countr_one(queues_in_use_.load()));
    if (free >= most_queues) throw Error("too many staged copies at once");
    queues_in_use_ |= 1U << free;
    return {&queues_[free], {this}};
}

void CopyCrew::give_back(ChunkQueue& queue) {
    queue.drain();
    const std::scoped_lock lock(mutex_);
    queues_in_use_ &= ~(1U << static_cast<unsigned>(&queue - queues_.data()));
    if (queues_in_use_ == 0) wanted_ = 0;
}

void CopyCrew::call(int helpers) {
    const std::scoped_lock lock(mutex_);
    wanted_ = std::clamp(helpers, wanted_.load(), most_helpers);
    for (int number = 0; number < wanted_; ++number) {
        Helper& helper = helpers_[static_cast<std::size_t>(number)];
        helper.wake();
        try {
            if (!helper.thread.joinable())
                helper.thread = start_thread(cores_, [this, number] { help(number); });
        } catch (const std::system_error&) {
            wanted_ = number;  // The caller copies too, so any number will do.
        }
    }
}

void CopyCrew::Helper::wake() {
    if (is_asleep.exchange(0) != 0) is_asleep.notify_one();
}

bool CopyCrew::copy_chunks() {
    bool copied = false;
    for (auto left = queues_in_use_.load(std::memory_order_relaxed); left != 0; left &= left - 1)
        copied |= queues_[static_cast<std::size_t>(std::countr_zero(left))].copy_chunk();
    return copied;
}

void CopyCrew::help(int number) {
    using Clock = std::chrono::steady_clock;
    std::atomic<int>& is_asleep = helpers_[static_cast<std::size_t>(number)].is_asleep;
    while (!is_ending_) {
        for (auto deadline = Clock::now() + linger_; number < wanted_ || Clock::now() < deadline;) {
            if (number < wanted_) {
                while (number < wanted_ && copy_chunks()) {
                }
                deadline = Clock::now() + linger_;
            }
            std::this_thread::yield();
        }
        is_asleep = 1;
        if (number >= wanted_ && !is_ending_) is_asleep.wait(1);
        is_asleep = 0;
    }
}

}  // namespace pinscope::cuda
