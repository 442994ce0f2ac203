#include "core/tracer/inject/tracer.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "core/base/device_view.hpp"
#include "core/base/error.hpp"
#include "core/base/job_identity.hpp"
#include "core/base/own_thread.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::inject {
namespace {

using namespace std::chrono_literals;
using Clock = wire::Settings::Clock;

constexpr auto flush_interval = 100ms;
constexpr auto order_interval = 10ms;
/// For the launcher to say whether a stretch is under way.
constexpr auto patience_for_first_order = 1s;
/// Work that is still queued at the end is given this long, and is then counted as lost.
constexpr auto patience_for_last_work = 500ms;
/// A block's program goes on, so its work will end.
constexpr auto patience_for_a_blocks_work = 30s;
/// Ranges are kept from before CUDA starts, in case it does.
constexpr int most_early_ranges = 4096;

void complain(const char* what, const std::exception& error) {
    std::fprintf(stderr, "pinscope: process %d %s: %s.\n", getpid(), what, error.what());
}

wire::Settings inherited_settings() {
    const char* settings = std::getenv(wire::settings_variable);
    return settings != nullptr ? wire::Settings::decode(settings) : wire::Settings();
}

}  // namespace

Tracer::Tracer(wire::Settings settings)
    : settings_(std::move(settings)), trigger_(trace::CaptureTrigger::decode(settings_.capture)) {}

Tracer& Tracer::instance() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, forget_in_child);
    Tracer* tracer = current;
    if (tracer != nullptr) return *tracer;
    auto fresh = std::make_unique<Tracer>(inherited_settings());
    return current.compare_exchange_strong(tracer, fresh.get()) ? *fresh.release() : *tracer;
}

void Tracer::forget_in_child() {
    capture::Capture::disown();
    Tracer* parents = current.exchange(nullptr);
    if (parents != nullptr && parents->connection_) parents->connection_->close();
}

bool Tracer::is_due() const {
    return trigger_.is_on() && Clock::now() >= settings_.begin;
}

bool Tracer::keeps_ranges() const {
    return !settings_.light &&
           (is_tracing_ || (!was_attached_ && early_ranges_ < most_early_ranges && is_due()));
}

std::uint32_t Tracer::range_name(std::string_view name) {
    if (!keeps_ranges()) return 0;
    if (!was_attached_) ++early_ranges_;
    return log_.number_of(name.substr(0, 1024));
}

bool Tracer::open_trigger(std::string_view range) {
    if (!trigger_.open_range(range)) return false;
    follow_trigger();
    return true;
}

void Tracer::close_trigger() {
    trigger_.close_range();
    follow_trigger();
}

void Tracer::log_stretch() {
    if (settings_.is_partial) log_.add(events::Stretch{{stretch_start_, capture_->cupti().now()}});
}

void Tracer::follow_trigger() {
    const std::scoped_lock lock(switch_mutex_);
    if (!may_switch_ || is_due() == is_tracing_) return;
    try {
        if (is_tracing_.exchange(!is_tracing_)) {
            if (sampler_ != nullptr) sampler_->stop();
            log_stretch();
            capture_->stop();
        } else {
            stretch_start_ = capture_->cupti().now();
            capture_->start();
            if (sampler_ != nullptr) sampler_->start();
        }
    } catch (const std::exception& error) {
        may_switch_ = false;
        failed_switch_ = error.what();
    }
}

void Tracer::start_capture() {
    capture::CaptureOptions options{.frames = &control_,
                                    .deep = settings_.deep,
                                    .light = settings_.light,
                                    .reads_arguments = settings_.reads_arguments,
                                    .joins_late = trigger_.kind() == Trigger::Kind::block};
    if (trigger_.kind() == Trigger::Kind::profiler_api) {
        options.on_profiler_call = [this](bool starts) {
            trigger_.set(starts);
            follow_trigger();
        };
    }
    if (trigger_.kind() == Trigger::Kind::signal)
        trigger_.set(connection_->take_order(patience_for_first_order) == wire::Order::start);

    const std::scoped_lock lock(switch_mutex_);
    const bool starts = is_due();
    const std::string refusal = capture::Cupti::try_each(
        [&](const capture::Cupti& cupti) {
            auto tried = std::make_unique<capture::Capture>(cupti, log_, options);
            stretch_start_ = cupti.now();
            if (starts) tried->start();
            capture_ = std::move(tried);
        },
        package_folders_);
    clock_offset_ = capture_->cupti().now() - now();
    capture::CallRecorder& calls = capture_->calls();
    calls.meet_thread();
    if (settings_.guards_reads) calls.guard_reads();
    if (!settings_.light) {
        sampler_ = std::make_unique<capture::HostSampler>(capture_->cupti(), calls.threads(),
                                                          calls.stack_table(), calls.notes());
        if (starts) sampler_->start();
    }
    is_tracing_ = starts;
    may_switch_ = true;
    if (!refusal.empty()) {
        calls.notes().add(
            {"other-cupti", "CUPTI " + std::to_string(capture_->cupti().version()) +
                                " is used, since the first that was found does not work here: " + refusal +
                                "."});
    }
    if (settings_.reads_arguments && !settings_.light && !capture::ArgumentScanner::is_supported()) {
        calls.notes().add({"arguments-unknown",
                           "This driver cannot describe a kernel's arguments, so mapped access is not "
                           "seen: it needs CUDA 12.4.",
                           trace::NoteKind::use_unknown});
    }
}

// Through the launcher, so that it is in the recording too.
void Tracer::give_up(const char* id, const char* what, const std::exception& error) {
    try {
        if (!connection_) return complain(what, error);
        control_.add(events::Note{{id, std::string("The program ") + what + ": " + error.what() + ".",
                                   trace::NoteKind::work_missing}});
        send(true);
    } catch (const std::exception&) {
        complain(what, error);
    }
}

void Tracer::start() {
    connection_.emplace(settings_.socket);
    control_.add(events::ProcessBegan{.pid = static_cast<std::uint32_t>(getpid()),
                                      .rank_plus_one = job_rank() ? *job_rank() + 1 : 0,
                                      .host = host_name(),
                                      .program = program_invocation_short_name});
    control_.add(events::DevicesVisible{DeviceView::of_this_process().encode()});
    // First of all, whichever thread logs next.
    connection_->queue(wire::Lane::control, control_.drain());
    connection_->send(50ms);
    start_capture();
    send(false);
    is_running_ = true;
    start_own_thread("pinscope", [this] { run(); }).detach();
    // Registered after CUPTI was loaded, so it runs while CUPTI still works.
    on_exit(
        [](int code, void* /*unused*/) {
            if (Tracer* tracer = current) tracer->finish(code);
        },
        nullptr);
}

void Tracer::abandon_start() {
    capture::Capture::disown();
    end_for_good(true);
}

void Tracer::attach() {
    if (was_attached_.exchange(true) || Clock::now() >= settings_.end) return;
    try {
        start();
        // After a KeyboardInterrupt, Python ends by the signal, and so runs none of the C library's exit
        // handlers.
        auto* has_python = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
        auto* at_pythons_end = reinterpret_cast<int (*)(void (*)())>(dlsym(RTLD_DEFAULT, "Py_AtExit"));
        if (has_python != nullptr && at_pythons_end != nullptr && has_python() != 0) {
            at_pythons_end([] {
                if (Tracer* tracer = current) tracer->await_hand_over();
            });
        }
    } catch (const std::exception& error) {
        abandon_start();
        give_up("untraced", "runs untraced", error);
        if (connection_) connection_->close();
    }
}

void Tracer::begin_block(std::vector<std::string> package_folders) {
    instance();  // For its handler of fork().
    package_folders_ = std::move(package_folders);
    was_attached_ = true;
    current = this;
    try {
        start();
    } catch (const std::exception&) {
        abandon_start();
        if (capture_) capture_->retire();
        if (connection_) connection_->close();
        throw;
    }
}

void Tracer::end_block() {
    // On this thread, so that the stretch ends where the block does.
    end_for_good(capture_ == nullptr || !capture_->is_subscribed());
    std::unique_lock lock(mutex_);
    has_block_ended_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !is_running_; });
}

void Tracer::end_for_good(bool leaves_cupti_alone) {
    const std::scoped_lock lock(switch_mutex_);
    may_switch_ = false;
    if (sampler_ != nullptr) sampler_->retire();
    if (capture::ReadGuard* reads = capture_ != nullptr ? capture_->calls().guard() : nullptr)
        reads->set_on(false);
    if (!is_tracing_.exchange(false)) return;
    log_stretch();
    if (!leaves_cupti_alone) capture_->stop();
}

void Tracer::tick(bool is_last) {
    if (!capture_->is_subscribed()) throw Error("another profiler has shut CUPTI down or taken it over");
    {
        const std::scoped_lock lock(switch_mutex_);
        if (!failed_switch_.empty()) throw Error(failed_switch_);
        if (is_tracing_) log_stretch();
    }
    if (is_last) {
        capture_->flush_within(has_block_ended_ ? Nanos(patience_for_a_blocks_work) : patience_for_last_work);
        capture_->flush_for_good();
    } else {
        capture_->flush();
    }
    if (capture_->has_seen_work() && !std::exchange(has_named_gpus_, true)) {
        for (const auto& gpu : capture::visible_gpus()) {
            control_.add(gpu);
            control_.add(capture::size_of(gpu));
        }
    }
    if (capture::ReadGuard* reads = capture_->calls().guard()) reads->flush();
    if (const Nanos time = capture_->calls().threads().take_tracer_time(); time > Nanos::zero())
        log_.add(events::TracerTime{static_cast<std::uint64_t>(time.count())});
    if (const std::string seen = is_last ? trigger_.ranges_seen_instead() : ""; !seen.empty()) {
        control_.add(events::Note{
            {"other-ranges", "A process did not open the range that --capture names, only " + seen + "."}});
    }
    send(is_last);
}

void Tracer::send(bool is_last) {
    // These first, so that every frame and module that they refer to goes in the same round.
    const std::string events = log_.drain();
    const std::string samples = sampler_ != nullptr ? sampler_->drain() : "";
    if (!samples.empty()) modules_.report_new(control_);
    connection_->queue(wire::Lane::control, control_.drain());
    connection_->queue(wire::Lane::samples, samples);
    connection_->queue(wire::Lane::events, events);
    if (is_last) {
        control_.add(events::ProcessEnded{});
        connection_->queue(wire::Lane::control, control_.drain());
    }
    connection_->send(is_last ? 5000ms : 50ms);
}

void Tracer::run() {
    const bool takes_orders = trigger_.kind() == Trigger::Kind::signal;
    bool is_exiting = false;
    try {
        for (auto next_flush = Clock::now();
             !is_exiting && !has_block_ended_ && Clock::now() < settings_.end;) {
            if (const auto order = takes_orders ? connection_->take_order(0ms) : std::nullopt)
                trigger_.set(order == wire::Order::start);
            follow_trigger();
            if (should_hand_over_) hand_over();
            if (Clock::now() >= next_flush) {
                tick(false);
                next_flush = Clock::now() + flush_interval;
            }
            const auto now = Clock::now();
            const auto next = std::min({takes_orders ? now + order_interval : next_flush,
                                        now < settings_.begin ? settings_.begin : settings_.end});
            std::unique_lock lock(mutex_);
            changed_.wait_until(lock, next,
                                [&] { return should_finish_ || has_block_ended_ || should_hand_over_; });
            is_exiting = should_finish_;
        }
        end_for_good(is_exiting);
        if (is_exiting) control_.add(events::ProcessExited{static_cast<std::uint32_t>(exit_code_)});
        tick(true);
    } catch (const std::exception& error) {
        end_for_good(true);
        give_up("stopped-early", "is no longer recorded", error);
    }
    // CUPTI is left alone once the process is ending, or if it now serves another.
    if (!should_finish_ && capture_->is_subscribed()) capture_->retire();
    capture_->abandon();
    connection_->close();
    const std::scoped_lock lock(mutex_);
    is_running_ = false;
    changed_.notify_all();
}

void Tracer::hand_over() {
    const bool has_all = capture_->is_subscribed() && capture_->flush_within(patience_for_last_work);
    tick(false);
    if (has_all) control_.add(events::MayEnd{});
    connection_->queue(wire::Lane::control, control_.drain());
    connection_->send(5000ms);
    const std::scoped_lock lock(mutex_);
    should_hand_over_ = false;
    changed_.notify_all();
}

void Tracer::await_hand_over() {
    std::unique_lock lock(mutex_);
    should_hand_over_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, 15s, [&] { return !should_hand_over_ || !is_running_; });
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
