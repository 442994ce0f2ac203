// Preloaded under --guard-reads, for the three things that would otherwise harm a program with guarded pages:
// - The kernel raises no signal for a closed page, and fails the system call with EFAULT.
// - A handler that is installed while a page is closed would take the guard's fault for a crash.
// - A fault on a thread that blocks SIGSEGV kills the process, whatever handlers it has.
// It enters every process of the job, so it needs the C library alone.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "core/tracer/preload/hooks.hpp"

using pinscope::preload::Hooks;

extern "C" {
std::atomic<const Hooks*> pinscope_guard_hooks = nullptr;
}

namespace {

/// The function that a wrapper stands in front of. Another library's constructor may call it before ours
/// runs.
template <auto wrapper>
auto* next(const char* name) {
    static constinit std::atomic<void*> found = nullptr;
    if (found.load(std::memory_order_relaxed) == nullptr) found = dlsym(RTLD_NEXT, name);
    return reinterpret_cast<decltype(wrapper)>(found.load(std::memory_order_relaxed));
}

enum class Kernel : bool { reads, fills };

auto with_buffers(const iovec* buffers, std::size_t count, Kernel use, auto call) {
    const Hooks* hooks = pinscope_guard_hooks;
    if (hooks == nullptr || buffers == nullptr || count > IOV_MAX) return call();
    const int programs_errno = errno;
    bool has_opened = false;
    for (std::size_t at = 0; at < count; ++at) {
        if (hooks->before_system_call(&has_opened, buffers[at].iov_base, buffers[at].iov_len,
                                      use == Kernel::fills))
            has_opened = true;
    }
    errno = programs_errno;
    const auto result = call();
    const int calls_errno = errno;
    if (has_opened) hooks->after_system_call(&has_opened);
    errno = calls_errno;
    return result;
}

auto with_buffer(const void* buffer, std::size_t size, Kernel use, auto call) {
    const iovec one{const_cast<void*>(buffer), size};
    return with_buffers(&one, 1, use, call);
}

const Hooks* hooks_for(int number) {
    return number == SIGSEGV || number == SIGTRAP ? pinscope_guard_hooks.load() : nullptr;
}

int mask_all_but_faults(auto* set_mask, int how, const sigset_t* set, sigset_t* before) {
    if (set == nullptr || how == SIG_UNBLOCK) return set_mask(how, set, before);
    sigset_t fewer = *set;
    sigdelset(&fewer, SIGSEGV);
    sigdelset(&fewer, SIGTRAP);
    return set_mask(how, &fewer, before);
}

}  // namespace

// NOLINTBEGIN(*-macro-parentheses, readability-inconsistent-declaration-parameter-name,
// *-reserved-identifier, readability-identifier-naming) Each wrapper has a name of its own and the C
// library's as its symbol, so that it does not clash with the declarations, macros and checked versions in
// that library's headers.
#define PINSCOPE_WRAP(Result, name, parameters, arguments, with, ...)                 \
    extern "C" Result wrap_##name parameters __asm__(#name);                          \
    extern "C" Result wrap_##name parameters {                                        \
        return with(__VA_ARGS__, [&] { return next<wrap_##name>(#name) arguments; }); \
    }
#define PINSCOPE_WRAP_PAIR(Result, in, out, parameters, arguments, with, ...)          \
    PINSCOPE_WRAP(Result, in, parameters, arguments, with, __VA_ARGS__, Kernel::fills) \
    PINSCOPE_WRAP(Result, out, parameters, arguments, with, __VA_ARGS__, Kernel::reads)

// clang-format off
PINSCOPE_WRAP_PAIR(ssize_t, read, write, (int file, void* data, size_t size), (file, data, size),
                   with_buffer, data, size)
PINSCOPE_WRAP_PAIR(ssize_t, pread, pwrite, (int file, void* data, size_t size, off_t at), (file, data, size, at),
                   with_buffer, data, size)
PINSCOPE_WRAP_PAIR(ssize_t, pread64, pwrite64, (int file, void* data, size_t size, off64_t at),
                   (file, data, size, at), with_buffer, data, size)
PINSCOPE_WRAP_PAIR(ssize_t, readv, writev, (int file, const iovec* parts, int count), (file, parts, count),
                   with_buffers, parts, static_cast<size_t>(count))
PINSCOPE_WRAP_PAIR(ssize_t, recv, send, (int file, void* data, size_t size, int flags), (file, data, size, flags),
                   with_buffer, data, size)
PINSCOPE_WRAP_PAIR(ssize_t, recvfrom, sendto, (int file, void* data, size_t size, int flags, void* peer, size_t length),
                   (file, data, size, flags, peer, length), with_buffer, data, size)
PINSCOPE_WRAP_PAIR(ssize_t, recvmsg, sendmsg, (int file, msghdr* message, int flags), (file, message, flags),
                   with_buffers, message != nullptr ? message->msg_iov : nullptr,
                   message != nullptr ? message->msg_iovlen : 0)
// These hand a large buffer to the kernel by a call that cannot be wrapped.
PINSCOPE_WRAP_PAIR(size_t, fread, fwrite, (void* data, size_t size, size_t count, FILE* file),
                   (data, size, count, file), with_buffer, data, size * count)
PINSCOPE_WRAP_PAIR(size_t, fread_unlocked, fwrite_unlocked, (void* data, size_t size, size_t count, FILE* file),
                   (data, size, count, file), with_buffer, data, size * count)
// clang-format on

extern "C" int sigaction(int number, const struct sigaction* action, struct sigaction* before) noexcept {
    const int result = next<sigaction>("sigaction")(number, action, before);
    if (const Hooks* hooks = hooks_for(number); hooks != nullptr && result == 0) {
        if (before != nullptr) hooks->hide_own_handler(*before);
        if (action != nullptr) hooks->after_new_handler();
    }
    return result;
}

extern "C" sighandler_t signal(int number, sighandler_t handler) noexcept {
    struct sigaction before{};
    before.sa_handler = next<signal>("signal")(number, handler);
    if (const Hooks* hooks = hooks_for(number); hooks != nullptr && before.sa_handler != SIG_ERR) {
        hooks->hide_own_handler(before);
        hooks->after_new_handler();
    }
    return before.sa_handler;
}

extern "C" int pthread_sigmask(int how, const sigset_t* set, sigset_t* before) noexcept {
    return mask_all_but_faults(next<pthread_sigmask>("pthread_sigmask"), how, set, before);
}

extern "C" int sigprocmask(int how, const sigset_t* set, sigset_t* before) noexcept {
    return mask_all_but_faults(next<sigprocmask>("sigprocmask"), how, set, before);
}
// NOLINTEND(*-macro-parentheses, readability-inconsistent-declaration-parameter-name, *-reserved-identifier,
// readability-identifier-naming)

// dlsym is not safe in a signal handler, so what handlers call is looked up beforehand.
[[gnu::constructor]] static void find_what_handlers_call() {
    next<wrap_read>("read");
    next<wrap_write>("write");
    next<sigaction>("sigaction");
    next<signal>("signal");
    next<pthread_sigmask>("pthread_sigmask");
    next<sigprocmask>("sigprocmask");
}
