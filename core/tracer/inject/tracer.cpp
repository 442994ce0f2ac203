#include "core/tracer/inject/tracer.hpp"

#include <csignal>
#include <cstdio>
#include <thread>

#include "core/base/device_view.hpp"
#include "core/base/error.hpp"
#include "core/base/job_identity.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::inject {
namespace {

using namespace std::chrono_literals;
using Clock = wire::Settings::Clock;

constexpr auto flush_interval = 100ms;
/// Work that is still queued at the end is given this long, and is then counted as lost.
constexpr auto patience_for_last_work = 500ms;
/// Ranges are kept from before CUDA starts, in case it does.
constexpr int most_early_ranges = 4096;

void complain(const char* what, const std::exception& error) {
    std::fprintf(stderr, "pinscope: process %d %s: %s.\n", getpid(), what, error.what());
}

/// The program's signals must go to its own threads.
void start_without_signals(auto work) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    std::thread(work).detach();
}

}  // namespace

Tracer::Tracer() {
    const char* settings = std::getenv(wire::settings_variable);
    if (settings != nullptr) settings_ = wire::Settings::decode(settings);
}

Tracer& Tracer::instance() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, forget_in_child);
    Tracer* tracer = current;
    if (tracer != nullptr) return *tracer;
    std::unique_ptr<Tracer> fresh(new Tracer);
    return current.compare_exchange_strong(tracer, fresh.get()) ? *fresh.release() : *tracer;
}

void Tracer::forget_in_child() {
    capture::Capture::disown();
    Tracer* parents = current.exchange(nullptr);
    if (parents != nullptr && parents->connection_) parents->connection_->close();
}

std::uint32_t Tracer::range_name(std::string_view name) {
    const bool is_early =
        !was_attached_ && early_ranges_ < most_early_ranges && Clock::now() >= settings_.begin;
    if (is_early) ++early_ranges_;
    return is_tracing_ || is_early ? log_.number_of(name.substr(0, 1024)) : 0;
}

void Tracer::start_capture() {
    const capture::CaptureOptions options{
        .frames = &control_, .deep = settings_.deep, .reads_arguments = settings_.reads_arguments};
    const std::string refusal = capture::Cupti::try_each([&](const capture::Cupti& cupti) {
        auto tried = std::make_unique<capture::Capture>(cupti, log_, options);
        const bool is_due = Clock::now() >= settings_.begin;
        if (is_due) tried->start();
        capture_ = tried.release();
        is_tracing_ = is_due;
    });
    clock_offset_ = capture_->cupti().now() - now();
    if (!refusal.empty()) {
        control_.add(events::Note{
            .text = "CUPTI " + std::to_string(capture_->cupti().version()) +
                    " is used, since the first that was found does not work here: " + refusal + "."});
    }
    if (settings_.reads_arguments && !capture::ArgumentScanner::is_supported()) {
        control_.add(events::Note{trace::NoteKind::use_unknown,
                                  "This driver cannot describe a kernel's arguments, so mapped access is not "
                                  "seen: it needs CUDA 12.4."});
    }
}

// Through the launcher, so that it is in the recording too.
void Tracer::give_up(const char* what, const std::exception& error) {
    is_tracing_ = false;
    try {
        if (!connection_) return complain(what, error);
        control_.add(events::Note{trace::NoteKind::work_missing,
                                  std::string("The program ") + what + ": " + error.what() + "."});
        send(true);
    } catch (const std::exception&) {
        complain(what, error);
    }
}

void Tracer::attach() {
    if (was_attached_.exchange(true) || Clock::now() >= settings_.end) return;
    try {
        connection_.emplace(settings_.socket);
        control_.add(events::ProcessBegan{.pid = static_cast<std::uint32_t>(getpid()),
                                          .rank_plus_one = job_rank() ? *job_rank() + 1 : 0,
                                          .host = host_name(),
                                          .program = program_invocation_short_name});
        control_.add(events::DevicesVisible{DeviceView::of_this_process().encode()});
        // First of all, whichever thread logs next.
        connection_->queue(wire::Lane::control, control_.drain());
        start_capture();
        send(false);
        is_running_ = true;
        start_without_signals([this] { run(); });
        // Registered after CUPTI was loaded, so it runs while CUPTI still works.
        on_exit(
            [](int code, void* /*unused*/) {
                if (Tracer* tracer = current) tracer->finish(code);
            },
            nullptr);
    } catch (const std::exception& error) {
        capture::Capture::disown();
        give_up("runs untraced", error);
        if (connection_) connection_->close();
    }
}

void Tracer::tick(bool is_last) {
    if (!capture_->is_subscribed()) throw Error("another profiler has shut CUPTI down or taken it over");
    if (!is_tracing_ && !is_last && Clock::now() >= settings_.begin) {
        capture_->start();
        is_tracing_ = true;
    } else if (is_tracing_ && is_last) {
        capture_->flush_within(patience_for_last_work);
        capture_->flush_for_good();
    } else if (is_tracing_) {
        capture_->flush();
    }
    if (capture_->has_seen_work() && !std::exchange(has_named_gpus_, true)) {
        for (const auto& gpu : capture::visible_gpus()) control_.add(gpu);
    }
    send(is_last);
}

void Tracer::send(bool is_last) {
    // Events first, so that every frame they refer to goes in the same round.
    const std::string events = log_.drain();
    connection_->queue(wire::Lane::control, control_.drain());
    connection_->queue(wire::Lane::events, events);
    if (is_last) {
        control_.add(events::ProcessEnded{});
        connection_->queue(wire::Lane::control, control_.drain());
    }
    connection_->send(is_last ? 5000ms : 50ms);
}

void Tracer::run() {
    pthread_setname_np(pthread_self(), "pinscope");
    bool is_exiting = false;
    try {
        while (!is_exiting && Clock::now() < settings_.end) {
            tick(false);
            const auto next = std::min({Clock::now() + flush_interval, settings_.end,
                                        is_tracing_ ? settings_.end : settings_.begin});
            std::unique_lock lock(mutex_);
            is_exiting = changed_.wait_until(lock, next, [&] { return should_finish_.load(); });
        }
        if (!is_exiting) capture_->stop();
        if (is_exiting) control_.add(events::ProcessExited{static_cast<std::uint32_t>(exit_code_)});
        tick(true);
    } catch (const std::exception& error) {
        give_up("is no longer recorded", error);
    }
    is_tracing_ = false;
    // CUPTI is left alone once the process is ending, or if it now serves another.
    if (!should_finish_ && capture_->is_subscribed()) capture_->retire();
    capture::Capture::disown();
    connection_->close();
    const std::scoped_lock lock(mutex_);
    is_running_ = false;
    changed_.notify_all();
}

// The work is left to the tracer's thread, because exit() may have been called with any lock held.
void Tracer::finish(int exit_code) {
    std::unique_lock lock(mutex_);
    exit_code_ = exit_code;
    should_finish_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, 15s, [&] { return !is_running_; });
}

}  // namespace pinscope::inject

/// The driver calls this in the library that CUDA_INJECTION64_PATH names.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
    pinscope::inject::Tracer::instance().attach();
    return 1;
}
