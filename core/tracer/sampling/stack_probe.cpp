#include "core/tracer/sampling/stack_probe.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <utility>

namespace pinscope::capture {
namespace {

/// SIGSETXID. glibc's functions refuse it, so the kernel is called directly.
constexpr int sampling_signal = 33;
/// A second signal's frame must fit on it, beside that of a profiler which ticks at the same moment.
constexpr Bytes least_signal_stack = 32_KiB;

struct KernelAction {
    void (*handler)(int, siginfo_t*, void*);
    std::uint64_t flags;
    void (*restorer)();
    std::uint64_t mask;
};

std::atomic<void (*)(int, siginfo_t*, void*)> glibcs_handler = nullptr;

bool fires_timers_outside_system_calls() {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    utsname system{};
    uname(&system);
    char* rest = nullptr;
    const auto major = std::strtol(static_cast<const char*>(system.release), &rest, 10);
    return *rest == '.' && std::pair(major, std::strtol(rest + 1, nullptr, 10)) >= std::pair(5L, 10L);
#else
    return false;
#endif
}

}  // namespace

bool StackProbe::prepare() {
    // The program may count on getting the lowest free descriptor, so ours must not be among its own.
    constexpr int close_range_call = 436;
    constexpr unsigned unshare_first = 2;
    if (!fires_timers_outside_system_calls() || syscall(close_range_call, 0U, ~0U, unshare_first) != 0)
        return false;
    KernelAction action{};
    if (syscall(SYS_rt_sigaction, sampling_signal, nullptr, &action, sizeof action.mask) != 0 ||
        (action.flags & unsigned{SA_SIGINFO}) == 0)
        return false;
    // A child of fork() has ours already.
    if (action.handler == on_signal) return true;
    glibcs_handler = std::exchange(action.handler, on_signal);
    return syscall(SYS_rt_sigaction, sampling_signal, &action, nullptr, sizeof action.mask) == 0;
}

void StackProbe::cancel() {
    if (const auto timer = std::exchange(timer_, std::nullopt)) syscall(SYS_timer_delete, *timer);
}

// Under Python, only the frames inside the interpreter's innermost are wanted.
Bytes StackProbe::depth() const {
    return thread_->is_pythons ? 16_KiB : 64_KiB;
}

std::size_t StackProbe::copy_stack(std::uint64_t from, std::span<char> into) const {
    // A coroutine's stack may lie anywhere, and then the kernel stops at its end.
    const iovec to{.iov_base = into.data(),
                   .iov_len = std::min<std::size_t>(into.size(), thread_->stack_top - from)};
    const iovec source{.iov_base = std::bit_cast<void*>(from), .iov_len = to.iov_len};
    return static_cast<std::size_t>(
        std::max(0L, syscall(SYS_process_vm_readv, thread_->number, &to, 1L, &source, 1L, 0L)));
}

std::optional<StackProbe::Snapshot> StackProbe::take_if_blocked() const {
    const auto before = thread_->cpu_time();
    const int file =
        open(("/proc/self/task/" + std::to_string(thread_->number) + "/syscall").c_str(), O_RDONLY);
    if (file < 0) return std::nullopt;
    std::array<char, 256> text{};
    const ssize_t length = read(file, text.data(), text.size() - 1);
    close(file);
    // "running", or the call and its arguments, and then the stack pointer and the instruction.
    const std::string_view line(text.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
    const auto last = line.rfind(' ');
    if (last == std::string_view::npos) return std::nullopt;
    Snapshot snapshot{.instruction = std::strtoull(&line[last], nullptr, 16),
                      .stack_pointer = std::strtoull(&line[line.rfind(' ', last - 1) + 1], nullptr, 16),
                      .memory = std::string(depth().count, '\0')};
    snapshot.memory.resize(copy_stack(snapshot.stack_pointer, snapshot.memory));
    return !snapshot.memory.empty() && thread_->cpu_time() == before ? std::optional(std::move(snapshot))
                                                                     : std::nullopt;
}

void StackProbe::request() {
    if (state_ != State::idle || (signal_stack_ > 0_B && signal_stack_ < least_signal_stack)) return;
    if (!timer_) {
        sigevent event{.sigev_value = {.sival_ptr = this},
                       .sigev_signo = sampling_signal,
                       .sigev_notify = SIGEV_THREAD_ID};
        event._sigev_un._tid = static_cast<pid_t>(thread_->number);
        int timer = 0;
        if (syscall(SYS_timer_create, thread_->cpu_clock, &event, &timer) != 0) return;
        timer_ = timer;
    }
    taken_.memory.resize(depth().count);
    state_ = State::requested;
    const itimerspec soon{.it_value = {.tv_nsec = 50'000}};
    syscall(SYS_timer_settime, *timer_, 0, &soon, nullptr);
}

std::optional<StackProbe::Snapshot> StackProbe::take_requested() {
    if (state_ != State::ready) return std::nullopt;
    state_ = State::idle;
    if (length_ == 0) return std::nullopt;
    taken_.memory.resize(length_);
    taken_.age = std::chrono::steady_clock::now().time_since_epoch() - std::chrono::seconds(time_.tv_sec) -
                 Nanos(time_.tv_nsec);
    return taken_;
}

// It makes system calls and nothing else, so it is safe wherever the thread was.
void StackProbe::on_signal(int signal, siginfo_t* info, void* context) {
    if (info->si_code != SI_TIMER) return glibcs_handler.load()(signal, info, context);
#ifdef __x86_64__
    auto& probe = *static_cast<StackProbe*>(info->si_value.sival_ptr);
    const auto& interrupted = *static_cast<const ucontext_t*>(context);
    const auto value_of = [&](int place) {
        return static_cast<std::uint64_t>(interrupted.uc_mcontext.gregs[place]);
    };
    const int programs_errno = errno;
    Snapshot& taken = probe.taken_;
    taken.instruction = value_of(REG_RIP);
    taken.stack_pointer = value_of(REG_RSP);
    taken.frame_pointer = value_of(REG_RBP);
    taken.quiet_since = probe.thread_->quiet_since;
    probe.length_ =
        taken.quiet_since != Nanos::zero() ? probe.copy_stack(taken.stack_pointer, taken.memory) : 0;
    probe.signal_stack_ = {interrupted.uc_stack.ss_size};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &probe.time_);
    probe.state_ = State::ready;
    errno = programs_errno;
#endif
}

}  // namespace pinscope::capture
