#include "core/recorder/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "core/base/install_paths.hpp"
#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"
#include "core/io/native/decoder.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/lab/client/calibration.hpp"

namespace pinscope::record {
namespace {

using namespace std::chrono_literals;
using Clock = wire::Settings::Clock;

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

/// "train" for `python -u train.py`.
std::string name_of_program(const std::vector<std::string>& command) {
    if (command.empty())
        throw InputError("name a program to record, as in: pinscope record -- python train.py");
    const auto script =
        std::ranges::find_if(command, [](const std::string& word) { return word.ends_with(".py"); });
    const std::string name =
        std::filesystem::path(script != command.end() ? *script : command.front()).stem();
    return name.empty() ? "recording" : name;
}

format::Chunk opening_chunk(const Options& options) {
    if (std::error_code problem; !std::filesystem::exists(helper_path("libpinscope-inject.so"), problem)) {
        throw GpuError(
            "this pinscope was built without a CUDA toolkit, so it cannot record. Install CUDA 12 or later, "
            "and build it again");
    }
    const auto& command = options.command.arguments;
    return format::to_chunk(format::RecordingStart{
        .command = options.is_private ? std::vector{name_of_program(command)} : command,
        .date = utc_now(),
        .deep = options.deep,
        .link = options.link,
        .reads_arguments = options.reads_arguments,
        .delay = options.delay,
        .duration = options.duration});
}

}  // namespace

Session::Session(Options options, Hooks hooks)
    : options_(std::move(options)),
      hooks_(std::move(hooks)),
      files_({.pattern = options_.output,
              .program = name_of_program(options_.command.arguments),
              .may_replace = options_.may_replace,
              .folder = options_.command.folder},
             opening_chunk(options_)) {
    const auto folder =
        std::filesystem::weakly_canonical(std::filesystem::current_path() / options_.command.folder / "");
    frames_.emplace(files_, options_.is_private ? std::optional(folder) : std::nullopt);
    if (options_.link) start_link_sampler();
    start_program();
}

// The counters cover the whole GPU, so a process of our own can read them, and be ready before the program
// starts.
void Session::start_link_sampler() {
    Pipe samples = Pipe::open();
    link_sampler_.emplace(Command{.arguments = {helper_path("pinscope-measure"), "link"},
                                  .environment = options_.command.environment,
                                  .descriptors = {{STDOUT_FILENO, samples.writer.descriptor()}},
                                  .own_process_group = true});
    samples.writer = {};
    listener_.add_helper(std::move(samples.reader));
    for (const auto deadline = Clock::now() + 30s;
         !sampler_has_answered_ && listener_.has_helper() && Clock::now() < deadline;)
        receive(50ms);
}

void Session::start_program() {
    started_ = Clock::now();
    settings_ = {.socket = listener_.name(),
                 .deep = options_.deep,
                 .reads_arguments = options_.reads_arguments,
                 .begin = started_ + options_.delay};
    if (options_.duration) settings_.end = settings_.begin + *options_.duration;

    Command command = options_.command;
    const std::string tracer = helper_path("libpinscope-inject.so");
    const char* other = std::getenv(injection_variable);
    if (other != nullptr && *other != '\0' && !contains(other, "libpinscope-inject")) {
        note(fmt::format(
            "The program runs untraced: another profiler has set {}, and the driver takes one at a time.",
            injection_variable));
    } else {
        command.environment[injection_variable] = tracer;
        command.environment["NVTX_INJECTION64_PATH"] = tracer;
        command.environment[wire::settings_variable] = settings_.encode();
    }
    program_.emplace(command);
    files_.append(format::events_chunk(0, ""));
}

void Session::note(const std::string& text) {
    if (std::ranges::count(notes_, text) > 0) return;
    notes_.push_back(text);
    hooks_.tell(text);
}

void Session::take_control(std::uint32_t channel, std::string_view encoded) {
    events::Encoder kept;
    const auto begin = [&](events::ProcessBegan process) {
        ++totals_.processes;
        files_.add_process(channel, process);
        if (options_.is_private) process.host.clear();
        kept.add(process);
    };
    const auto tell = [&](const events::Note& event) {
        note(event.text);
        if (channel != 0) kept.add(event);
    };
    events::Decoder::each(encoded,
                          Overloaded{[&](const events::ProcessBegan& event) { begin(event); },
                                     [&](const events::Note& event) { tell(event); },
                                     [&](const events::Frame& event) { frames_->add(channel, event); },
                                     [&](const auto& event) { kept.add(event); }});
    if (kept.size() > 0) files_.append(format::events_chunk(channel, kept.take()));
}

void Session::count(std::string_view encoded) {
    const auto add_copy = [&](const events::Copy& copy) {
        auto& total = totals_.copies[copy.host_kind];
        ++total.count;
        total.bytes += copy.bytes;
        if (!device_ && copy.host_kind != trace::HostKind::none) device_ = static_cast<int>(copy.work.device);
    };
    events::Decoder::each(encoded,
                          Overloaded{[&](const events::Copy& copy) { add_copy(copy); },
                                     [&](const events::Kernel& /*kernel*/) { ++totals_.kernels; },
                                     [&](const events::Loss& loss) { totals_.lost_records += loss.records; },
                                     [](const auto& /*other*/) {}});
}

bool Session::receive(std::chrono::milliseconds patience) {
    const bool was_busy =
        listener_.receive(patience, [&](std::uint32_t channel, wire::Lane lane, std::string_view encoded) {
            sampler_has_answered_ = true;
            if (lane == wire::Lane::control) return take_control(channel, encoded);
            // Samples from before the first process would say nothing.
            if (channel == 0 && (totals_.processes == 0 || Clock::now() < settings_.begin)) return;
            count(encoded);
            files_.append(format::events_chunk(channel, std::string(encoded)));
        });
    for (const auto& problem : files_.take_problems()) hooks_.tell(problem);
    return was_busy;
}

void Session::collect() {
    std::optional<Clock::time_point> ended;
    while (true) {
        const bool is_over = program_->poll() || Clock::now() >= settings_.end;
        const bool was_busy = receive(is_over && listener_.processes_connected() == 0 ? 0ms : 20ms);
        const bool may_wait = hooks_.tick(*this);
        if (!is_over) continue;
        if (listener_.processes_connected() == 0 && !was_busy) break;
        ended = ended.value_or(Clock::now());
        if (Clock::now() < *ended + 2s || !program_->poll()) continue;
        if (!may_wait) break;
        if (!std::exchange(has_told_of_children_, true)) {
            hooks_.tell(
                "the program has ended, and children of it are still being recorded. Interrupt to stop "
                "waiting");
        }
    }
    if (!link_sampler_) return;
    link_sampler_->send(SIGTERM);
    for (const auto deadline = Clock::now() + 5s; listener_.has_helper() && Clock::now() < deadline;)
        receive(50ms);
    link_sampler_.reset();
}

void Session::calibrate(bool may_measure) {
    if (!device_ || !options_.calibrates) return;
    try {
        auto curves = sweep::kept_calibration(*device_);
        if (!curves && may_measure) {
            hooks_.tell("measuring this machine once, to price the fixes (--no-calibrate skips this)");
            curves = sweep::calibrate(*device_, false, [&] { return !hooks_.tick(*this); });
        }
        if (curves) files_.append(format::calibration_chunk(*curves));
    } catch (const Error& error) {
        note(fmt::format("This machine could not be calibrated: {}.", error.what()));
    }
}

void Session::record() {
    try {
        collect();
    } catch (const std::exception& error) {
        note(fmt::format("The recording stopped early: {}.", error.what()));
    }
    const Nanos wall_time = Clock::now() - started_;
    frames_.reset();
    files_.begin_if_unused(static_cast<std::uint32_t>(program_->pid()));
    const auto status = program_->poll();
    // A program that is still running would spoil the curves, and they its timing.
    calibrate(status && listener_.processes_connected() == 0 && hooks_.tick(*this));

    events::Encoder last;
    for (const auto& text : notes_) last.add(events::Note{text});
    files_.append(format::events_chunk(0, last.take()));
    files_.append(format::to_chunk(
        format::RecordingEnd{.exit_code = status ? std::optional(status->code) : std::nullopt,
                             .signal = status ? status->signal : 0,
                             .wall_time = wall_time}));
    for (const auto& problem : files_.take_problems()) hooks_.tell(problem);
}

ExitStatus Session::wait() {
    while (!program_->poll()) {
        hooks_.tick(*this);
        std::this_thread::sleep_for(20ms);
    }
    return program_->wait();
}

}  // namespace pinscope::record
