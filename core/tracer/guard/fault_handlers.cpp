#include "core/tracer/guard/fault_handlers.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "core/base/shared_library.hpp"
#include "core/tracer/guard/signal_safe_lock.hpp"

// A handler that the program installs over ours may keep ours as the one before it, and call it or put it
// back for a crash that it does not want. Once we are in front again, one entry point could not tell such a
// call from the kernel's, and the two would pass the crash to each other for ever. So each action that we
// displace gets an entry point of its own, which leads to that action and no other.
namespace pinscope::capture::fault_handlers {
namespace {

using Action = struct sigaction;
using Entry = void (*)(int, siginfo_t*, void*);

/// Programs have two or three different handlers in a lifetime.
constexpr std::size_t most_displaced = 32;

std::array<Action, most_displaced> displaced{};
std::size_t displaced_count = 0;
QuickLock actions_lock;
std::atomic<Filter> own_filter = nullptr;
/// The C library's own, past the preloaded one.
int (*set_action)(int, const Action*, Action*) = nullptr;

bool has_flag(const Action& action, unsigned flag) {
    return (static_cast<unsigned>(action.sa_flags) & flag) != 0;
}

void restore_default(int signal) {
    const Action usual{};
    set_action(signal, &usual, nullptr);
}

/// Does what the kernel would have done, had `action` been installed.
void pass_on(const Action& action, int signal, siginfo_t* info, void* context) {
    const bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        restore_default(signal);
        // A fault comes again by itself, and so leaves the same core dump.
        if (was_sent || signal == SIGTRAP) raise(signal);
        return;
    }
    if (has_flag(action, SA_RESETHAND)) {
        restore_default(signal);
        stand_in_front();
    }
    std::uint64_t mask = 0;
    std::uint64_t more = 0;
    std::memcpy(&mask, &static_cast<ucontext_t*>(context)->uc_sigmask, sizeof mask);
    std::memcpy(&more, &action.sa_mask, sizeof more);
    mask |= more | (has_flag(action, SA_NODEFER) ? 0 : std::uint64_t{1} << static_cast<unsigned>(signal - 1));
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
    has_flag(action, SA_SIGINFO) ? action.sa_sigaction(signal, info, context) : action.sa_handler(signal);
}

template <std::size_t place>
void on_signal(int signal, siginfo_t* info, void* context) {
    const int programs_errno = errno;
    const bool was_ours = own_filter.load()(signal, *info, *static_cast<ucontext_t*>(context));
    errno = programs_errno;
    if (!was_ours) pass_on(std::get<place>(displaced), signal, info, context);
}

constexpr auto entries = []<std::size_t... place>(std::index_sequence<place...>) {
    return std::array<Entry, most_displaced>{on_signal<place>...};
}(std::make_index_sequence<most_displaced>());

/// `most_displaced` if it is not ours.
std::size_t place_of(const Action& action) {
    return static_cast<std::size_t>(std::ranges::find(entries, action.sa_sigaction) - entries.begin());
}

std::size_t keep_displaced(const Action& action) {
    for (std::size_t place = 0; place < displaced_count; ++place) {
        const Action& known = displaced.at(place);
        if (known.sa_handler == action.sa_handler && known.sa_flags == action.sa_flags &&
            std::memcmp(&known.sa_mask, &action.sa_mask, sizeof(std::uint64_t)) == 0)
            return place;
    }
    if (displaced_count == most_displaced) return most_displaced;
    displaced.at(displaced_count) = action;
    return displaced_count++;
}

bool stand_in_front_of(int signal) {
    Action current{};
    if (set_action(signal, nullptr, &current) != 0) return false;
    std::size_t place = place_of(current);
    // signal() puts ours back without its flags.
    if (place != most_displaced && has_flag(current, SA_SIGINFO)) return true;
    if (place == most_displaced) place = keep_displaced(current);
    if (place == most_displaced) return false;
    Action ours{};
    ours.sa_sigaction = entries.at(place);
    // A handler for a stack that has overflowed needs the other stack, and so then does ours.
    const unsigned kept =
        static_cast<unsigned>(displaced.at(place).sa_flags) & (unsigned{SA_ONSTACK} | unsigned{SA_RESTART});
    ours.sa_flags = static_cast<int>(kept | unsigned{SA_SIGINFO});
    sigfillset(&ours.sa_mask);
    return set_action(signal, &ours, nullptr) == 0;
}

}  // namespace

void prepare(Filter filter) {
    set_action = SharedLibrary("libc.so.6").find<int(int, const Action*, Action*)>("sigaction");
    own_filter = filter;
}

bool stand_in_front() {
    const SignalSafeLock lock(actions_lock);
    return set_action != nullptr && stand_in_front_of(SIGSEGV) && stand_in_front_of(SIGTRAP);
}

void hide(Action& action) {
    if (const std::size_t place = place_of(action); place != most_displaced) action = displaced.at(place);
}

void reset_lock() {
    actions_lock.unlock();
}

}  // namespace pinscope::capture::fault_handlers
