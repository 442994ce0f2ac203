#include "core/tracer/traced_thread.hpp"

#include <csignal>
#include <utility>

#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {

TracedThread::TracedThread() {
    pthread_getcpuclockid(handle, &cpu_clock);
    if (stack_t other{}; sigaltstack(nullptr, &other) == 0 && (other.ss_flags & SS_DISABLE) == 0)
        signal_stack = {other.ss_size};
    pthread_attr_t attributes;
    if (pthread_getattr_np(handle, &attributes) != 0) return;
    void* bottom = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    stack_top = address_of(bottom) + size;
}

std::optional<Nanos> TracedThread::cpu_time() const {
    timespec time{};
    if (clock_gettime(cpu_clock, &time) != 0) return std::nullopt;
    return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

void TracedThreads::add(std::shared_ptr<TracedThread> thread) {
    const std::scoped_lock lock(mutex_);
    threads_.push_back(std::move(thread));
    ++generation_;
}

TracedThreads::List TracedThreads::all() const {
    const std::scoped_lock lock(mutex_);
    return threads_;
}

Nanos TracedThreads::take_tracer_time() {
    const std::scoped_lock lock(mutex_);
    Nanos fresh = -std::exchange(taken_, Nanos::zero());
    std::erase_if(threads_, [&](const auto& thread) {
        const bool has_ended = thread->has_ended;
        const Nanos time = thread->tracer_time;
        fresh += time;
        if (!has_ended) taken_ += time;
        return has_ended;
    });
    return fresh;
}

}  // namespace pinscope::capture
