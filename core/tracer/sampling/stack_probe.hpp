#pragma once

#include <csignal>

#include "core/tracer/traced_thread.hpp"

namespace pinscope::capture {

/// Copies another thread's registers and native stack, for the launcher to unwind. The sampler's thread alone
/// uses it, and it must live until its thread is gone, or until well after cancel().
///
/// A blocked thread is not touched: the kernel says where it stands. A running thread has to take a signal,
/// and two things keep the program from noticing:
/// - It comes from a timer on the thread's own CPU time. From Linux 5.10 on x86-64, such a timer fires only
/// as
///   the thread returns to user space, so the signal is never pending in a system call.
/// - It is the signal that glibc keeps for setuid(), which a program can neither handle, block nor wait for.
///   Its handler ignores a timer's, and gets every other as before.
class StackProbe {
public:
    struct Snapshot {
        std::uint64_t instruction = 0;
        std::uint64_t stack_pointer = 0;
        std::uint64_t frame_pointer = 0;
        std::string memory{};
        Nanos age{};
        Nanos quiet_since{};  ///< Of its thread, when it was taken.
    };

    /// Once, on the sampler's thread, which then has descriptors of its own. False if this system cannot do
    /// it.
    static bool prepare();

    explicit StackProbe(const TracedThread& thread) : thread_(&thread), signal_stack_(thread.signal_stack) {}
    StackProbe(const StackProbe&) = delete;
    StackProbe& operator=(const StackProbe&) = delete;
    ~StackProbe() { cancel(); }

    [[nodiscard]] std::optional<Snapshot> take_if_blocked() const;
    /// Asks for one at the next tick of the kernel's clock at which the thread runs.
    void request();
    std::optional<Snapshot> take_requested();
    /// No signal comes after one that is on its way.
    void cancel();

private:
    enum class State : std::uint8_t { idle, requested, ready };

    static void on_signal(int signal, siginfo_t* info, void* context);
    [[nodiscard]] Bytes depth() const;
    /// Safe in a signal handler. Returns how much could be read.
    [[nodiscard]] std::size_t copy_stack(std::uint64_t from, std::span<char> into) const;

    const TracedThread* thread_;
    std::optional<int> timer_;
    std::atomic<State> state_ = State::idle;
    // The handler's, while one is requested.
    Snapshot taken_;
    std::size_t length_ = 0;
    timespec time_{};
    Bytes signal_stack_;
};

}  // namespace pinscope::capture
