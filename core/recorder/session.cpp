#include "core/recorder/session.hpp"

#include <fmt/format.h>

#include "core/base/install_paths.hpp"
#include "core/base/preload.hpp"
#include "core/base/processes.hpp"
#include "core/base/text.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/recorder/recording_files.hpp"

namespace pinscope::record {
namespace {

using namespace std::chrono_literals;
using Clock = Collector::Clock;

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

std::unique_ptr<Sink> files_for(const Options& options, const Recorder::Hooks& hooks) {
    return std::make_unique<RecordingFiles>(
        RecordingFiles::Naming{
            .pattern = options.output,
            .program = options.program_name(),
            .writing = {options.may_replace, inputs_of(options.command), hooks.should_give_up},
            .folder = options.command.folder},
        format::to_chunk(options.start()));
}

}  // namespace

Session::Session(Options options, Hooks hooks, std::unique_ptr<Sink> sink)
    : options_(std::move(options)),
      hooks_(std::move(hooks)),
      sink_(sink ? std::move(sink) : files_for(options_, hooks_)),
      collector_(options_, *sink_, hooks_.tell) {
    start_program();
    collector_.begin();
}

void Session::start_program() {
    started_ = Clock::now();
    settings_ = collector_.settings_from(started_);
    if (options_.capture.kind == trace::CaptureTrigger::Kind::signal) set_capturing(false);

    Command command = options_.command;
    const std::string tracer = helper_path("libpinscope-inject.so");
    const char* other = std::getenv(injection_variable);
    if (other != nullptr && *other != '\0' && !contains(other, "libpinscope-inject")) {
        collector_.note_loss(
            "untraced",
            fmt::format(
                "The program runs untraced: another profiler has set {}, and the driver takes one at a time.",
                injection_variable));
    } else {
        command.environment[injection_variable] = tracer;
        command.environment["NVTX_INJECTION64_PATH"] = tracer;
        command.environment[wire::settings_variable] = settings_.encode();
        if (options_.guards_reads) {
            // Without it, the tracer says what the program lacks.
            const auto guard = helper_path("libpinscope-guard.so");
            if (can_be_preloaded(guard)) preload(command, guard, PreloadOrder::first);
        }
    }
    if (hooks_.prepare) hooks_.prepare(command);
    program_.emplace(command);
    if (hooks_.started) hooks_.started(program_->pid());
}

// Only a process that has our settings can come to be recorded, wherever it has moved in the tree.
std::vector<std::string> Session::processes_left() const {
    const std::string mark = fmt::format("{}={} ", wire::settings_variable, settings_.socket);
    std::vector<std::string> left;
    for (const ProcessStatus& process : all_processes()) {
        if (contains(try_read_file(fmt::format("/proc/{}/environ", process.pid)).value_or(""), mark))
            left.push_back(process.name);
    }
    return left;
}

void Session::collect() {
    // Long enough for helpers to notice that the program has gone, and for a last child to start CUDA.
    constexpr auto grace = 2s;
    // A process shows no environment in the middle of an exec, so one look is not enough.
    constexpr int empty_looks_needed = 2;
    int empty_looks = 0;
    std::optional<Clock::time_point> ended;
    last_activity_ = Clock::now();  // The program may have ended before the first look.
    while (empty_looks < empty_looks_needed) {
        const bool has_ended = program_->poll().has_value();
        const bool was_busy = collector_.receive(20ms);
        if (!has_ended) collector_.watch_link_if_mapped();
        const bool may_wait = hooks_.tick(*this);
        const auto now = Clock::now();
        const bool is_recording = collector_.listener().processes_connected() > 0 ||
                                  (was_busy && !collector_.listener().has_helper());
        if (!has_ended || is_recording) last_activity_ = now;
        if (!has_ended && now < settings_.end) continue;
        ended = ended.value_or(now);
        if (is_recording) {
            empty_looks = 0;
            if (!has_ended || now < *ended + grace) continue;
            if (!may_wait) return;
            collector_.tell_once(
                "the program has ended, and children of it are still being recorded. Interrupt to stop "
                "waiting");
        } else if (now >= settings_.end) {
            return;
        } else if (const auto left = processes_left(); left.empty()) {
            ++empty_looks;
        } else if (now >= std::max(*ended, last_activity_) + grace) {
            return collector_.note_loss(
                "outlived",
                fmt::format(
                    "Incomplete: {} of the program, such as {}, outlived it and the recording. If that "
                    "uses the GPU, have the program wait for it.",
                    counted(left.size(), "process", "processes"), left.front()));
        }
    }
}

void Session::record() {
    try {
        collect();
        collector_.stop_link_sampler();
    } catch (const std::exception& error) {
        collector_.note_loss("stopped-early", fmt::format("The recording stopped early: {}.", error.what()));
    }
    const auto status = program_->poll();
    // A program that is still running would spoil the curves, and they its timing.
    const bool is_alone = status && collector_.listener().processes_connected() == 0;
    collector_.close();
    const sweep::ShouldCancel should_cancel = [&] { return !hooks_.tick(*this); };
    saved_ = collector_.finish(program_->pid(),
                               {.exit_code = status ? std::optional(status->code) : std::nullopt,
                                .signal = status ? status->signal : 0,
                                .wall_time = last_activity_ - started_},
                               is_alone && !should_cancel() ? should_cancel : nullptr);
}

ExitStatus Session::wait() {
    while (!program_->poll()) {
        hooks_.tick(*this);
        std::this_thread::sleep_for(20ms);
    }
    return program_->wait();
}

}  // namespace pinscope::record
