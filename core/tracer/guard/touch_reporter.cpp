#include "core/tracer/guard/touch_reporter.hpp"

#include <unwind.h>

#include "core/base/own_thread.hpp"
#include "core/base/thread_id.hpp"
#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

using namespace std::chrono_literals;
using Links = std::vector<NativeStackReader::Link>;

constexpr std::size_t most_touch_frames = 96;
/// The unwinder's own frames take under half of this.
constexpr Bytes room_to_unwind = 8_KiB;
/// Describing a new stack takes milliseconds, more on a busy machine.
constexpr Nanos longest_hold = 500ms;

struct TouchWalk {
    Links* links;
    bool is_in_handler;
};

_Unwind_Reason_Code add_touch_frame(_Unwind_Context* context, void* state) {
    auto& [links, is_in_handler] = *static_cast<TouchWalk*>(state);
    int was_interrupted = 0;
    const std::uint64_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    is_in_handler = is_in_handler && was_interrupted == 0;
    // Frames are looked up a byte before their address, as befits one that is returned to.
    if (!is_in_handler && address != 0)
        links->push_back({.address = address + (was_interrupted != 0 ? 1 : 0)});
    return links->size() < most_touch_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/// The program may have given its handlers a small stack of their own.
bool has_room_to_unwind(const ucontext_t& context) {
    const trace::Address height = address_of(__builtin_frame_address(0)) - address_of(context.uc_stack.ss_sp);
    return height >= std::min(context.uc_stack.ss_size, room_to_unwind.count);
}

void read_native_frames(const ucontext_t* context, Links& links) {
    links.clear();
    TouchWalk walk{&links, context != nullptr};
    if (context == nullptr || has_room_to_unwind(*context)) _Unwind_Backtrace(add_touch_frame, &walk);
#ifdef __x86_64__
    if (links.empty() && context != nullptr)
        links.push_back({.address = static_cast<std::uint64_t>(context->uc_mcontext.gregs[REG_RIP]) + 1});
#endif
}

}  // namespace

TouchReporter::TouchReporter(const Cupti& cupti, EventLog& log, StackTable& stacks,
                             const TracedThreads& threads)
    : cupti_(&cupti), log_(&log), stacks_(&stacks), threads_(&threads) {
    for (Slot& slot : slots_) {
        slot.native.reserve(most_touch_frames);
        slot.python.reserve(PythonStackReader::most_frames);
    }
    // The unwinder sets itself up on first use, which is not for a handler to do.
    read_native_frames(nullptr, slots_.front().native);
    sem_init(&has_work_, 0, 0);
    start_own_thread("pinscope-guard", [this] {
        while (sem_wait(&has_work_) == 0 || errno == EINTR) flush();
    }).detach();
}

bool TouchReporter::needs_its_thread_still(const Slot& slot) {
    if (!stacks_->python().can_read()) return false;
    const std::uint64_t hash = StackTable::hash_of(0, slot.python);
    return slot.python.empty() || met_stacks_.at(hash % met_stacks_.size()).exchange(hash) != hash;
}

void TouchReporter::report(const GuardedPages::Touch& touch, trace::Access access,
                           const ucontext_t* context) {
    const auto now = std::chrono::steady_clock::now();
    auto* slot = std::ranges::find_if(slots_, [](Slot& it) {
        State expected = State::free;
        return it.state.compare_exchange_strong(expected, State::filling);
    });
    if (slot == slots_.end()) {
        has_dropped_any_ = true;
        return;
    }
    slot->touch = touch;
    slot->access = access;
    slot->thread = thread_id();
    slot->time = now;
    read_native_frames(context, slot->native);
    stacks_->python().read(slot->python);
    for (auto& position : slot->python) position.is_own = false;
    const bool waits = needs_its_thread_still(*slot);
    slot->state = State::ready;
    sem_post(&has_work_);
    while (waits && slot->state == State::ready && std::chrono::steady_clock::now() < now + longest_hold)
        std::this_thread::sleep_for(20us);
}

void TouchReporter::log(Slot& slot) {
    const Nanos time = cupti_->now() - (std::chrono::steady_clock::now() - slot.time);
    events::EarlyTouch event{.correlation = slot.touch.guard.call,
                             .span = {time, time},
                             .address = slot.touch.address,
                             .thread = slot.thread,
                             .access = slot.access};
    // A framework shares a large operation among workers, while the line that asked for it waits for them.
    for (const auto& thread : threads_->all()) {
        if (!slot.python.empty() || !thread->is_pythons || thread->number != slot.touch.guard.thread)
            continue;
        PythonStackReader::KnownCode known;
        stacks_->python().read_other(*thread, known, slot.python);
        if (!slot.python.empty()) event.python_thread = thread->number;
    }
    event.stack = stacks_->stack_of(slot.native, slot.python);
    log_->add(event);
}

void TouchReporter::flush() {
    const std::scoped_lock lock(logging_);
    for (Slot& slot : slots_) {
        if (slot.state != State::ready) continue;
        try {
            log(slot);
        } catch (const std::exception&) {
            log_->count_lost();
        }
        slot.state = State::free;
    }
}

}  // namespace pinscope::capture
