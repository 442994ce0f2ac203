#include "core/tracer/guard/touch_catcher.hpp"

#include <dlfcn.h>

#include "core/base/thread_id.hpp"
#include "core/tracer/calling_thread.hpp"
#include "core/tracer/guard/fault_handlers.hpp"

namespace pinscope::capture {
namespace {

/// What the kernel takes to deliver a signal and to return from it, which no handler can time.
constexpr Nanos signal_cost = std::chrono::microseconds(2);

#ifdef __x86_64__
constexpr bool can_single_step = true;

trace::Access access_in(const ucontext_t& context) {
    constexpr std::uint64_t write_bit = 2;
    const auto error = static_cast<std::uint64_t>(context.uc_mcontext.gregs[REG_ERR]);
    return (error & write_bit) != 0 ? trace::Access::write : trace::Access::read;
}

void set_single_step(ucontext_t& context, bool is_on) {
    constexpr std::uint64_t trap_flag = 0x100;
    greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
    flags = static_cast<greg_t>((static_cast<std::uint64_t>(flags) & ~trap_flag) | (is_on ? trap_flag : 0));
}
#else
constexpr bool can_single_step = false;

trace::Access access_in(const ucontext_t& /*context*/) {
    return trace::Access::read;
}

void set_single_step(ucontext_t& /*context*/, bool /*is_on*/) {}
#endif

GuardedPages::Owner stepping_thread() {
    return static_cast<GuardedPages::Owner>(thread_id());
}

bool end_step(ucontext_t& context) {
    if (!GuardedPages::all().close(stepping_thread())) return false;
    set_single_step(context, false);
    return true;
}

}  // namespace

TouchCatcher::TouchCatcher(TouchReporter& reporter, const BlockRegistry& blocks,
                           pthread_key_t calling_threads)
    : reporter_(&reporter), blocks_(&blocks), calling_threads_(calling_threads) {
    static const preload::Hooks hooks{
        .before_system_call = on_system_call,
        .after_system_call =
            [](const void* owner) { GuardedPages::all().close(GuardedPages::owner_at(owner)); },
        .after_new_handler =
            [] {
                if (const TouchCatcher* catcher = current; catcher != nullptr && catcher->is_in_front_)
                    fault_handlers::stand_in_front();
            },
        .hide_own_handler = fault_handlers::hide};
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, on_fork);
    fault_handlers::prepare(on_signal);
    current = this;
    auto* installed =
        static_cast<std::atomic<const preload::Hooks*>*>(dlsym(RTLD_DEFAULT, preload::hooks_name));
    is_hooked_ = installed != nullptr;
    if (is_hooked_) *installed = &hooks;
}

void TouchCatcher::on_fork() {
    current = nullptr;
    fault_handlers::reset_lock();
    GuardedPages::all().lift_all_in_child();
}

bool TouchCatcher::get_ready() {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    is_in_front_ = true;
    return sigismember(&blocked, SIGSEGV) == 0 && fault_handlers::stand_in_front();
}

const void* TouchCatcher::open_call() const {
    const auto* thread = static_cast<const CallingThread*>(pthread_getspecific(calling_threads_));
    return thread != nullptr && (thread->open_callback != 0 || thread->is_in_callback) ? thread : nullptr;
}

bool TouchCatcher::on_signal(int signal, const siginfo_t& info, ucontext_t& context) {
    TouchCatcher* catcher = current;
    if (catcher == nullptr || info.si_code <= 0) return false;
    const auto began = std::chrono::steady_clock::now();
    const bool is_ours = signal == SIGTRAP ? end_step(context)
                                           : info.si_code == SEGV_ACCERR &&
                                                 catcher->on_fault(address_of(info.si_addr), context);
    if (is_ours) {
        catcher->time_ += (std::chrono::steady_clock::now() - began + signal_cost).count();
    } else if (signal == SIGSEGV) {
        end_step(context);  // The instruction that was being stepped has a fault of its own too.
    }
    return is_ours;
}

bool TouchCatcher::on_fault(trace::Address address, ucontext_t& context) {
    GuardedPages& pages = GuardedPages::all();
    if (const void* call = open_call()) {
        if (pages.open_guard_at(GuardedPages::owner_at(call), address)) return true;
    } else if (const auto touch = pages.touch({address, address + 1})) {
        reporter_->report(*touch, access_in(context), &context);
        return true;
    } else if (pages.open_for_step(stepping_thread(), address,
                                   can_single_step && sigismember(&context.uc_sigmask, SIGTRAP) == 0)) {
        set_single_step(context, true);
        return true;
    }
    return pages.is_worth_a_retry(thread_id(), address);
}

// The pages stay open for as long as the call lasts, even if a download is queued meanwhile.
bool TouchCatcher::on_system_call(const void* owner, const void* buffer, std::size_t size, bool fills) {
    TouchCatcher* catcher = current;
    const AddressRange bytes{address_of(buffer), address_of(buffer) + size};
    if (catcher == nullptr || bytes.is_empty() || !catcher->blocks_->may_overlap(bytes.first, Bytes{size}))
        return false;
    GuardedPages& pages = GuardedPages::all();
    if (const auto touch = catcher->open_call() == nullptr ? pages.touch(bytes) : std::nullopt)
        catcher->reporter_->report(*touch, fills ? trace::Access::write : trace::Access::read, nullptr);
    pages.open(GuardedPages::owner_at(owner), bytes);
    return true;
}

}  // namespace pinscope::capture
