#include "core/recorder/session.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "core/base/install_paths.hpp"
#include "core/base/overloaded.hpp"
#include "core/base/preload.hpp"
#include "core/base/processes.hpp"
#include "core/base/text.hpp"
#include "core/io/native/decoder.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/lab/client/calibration.hpp"
#include "core/model/boosted_command.hpp"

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
        std::filesystem::path(script != command.end() ? *script : without_boost(command).front()).stem();
    return name.empty() ? "recording" : name;
}

format::RecordingStart start_of(const Options& options) {
    using enum trace::Capability;
    const auto& command = options.command.arguments;
    const bool reads_arguments = options.reads_arguments && !options.light;
    return {
        .command = options.is_private ? std::vector{name_of_program(command)} : command,
        .date = utc_now(),
        .deep = options.deep,
        .link = options.link,
        .reads_arguments = reads_arguments,
        .delay = options.delay,
        .duration = options.duration,
        .began = std::chrono::system_clock::now().time_since_epoch(),
        .light = options.light,
        .guards_reads = options.guards_reads,
        .capture = options.capture,
        .shows = trace::Capabilities()
                     .add_if(true, {host_addresses})
                     .add_if(!options.light, {kernels, copy_times, copy_shapes, ordering, device_allocations,
                                              launch_stacks, host_samples, kernel_shapes})
                     .add_if(reads_arguments, {kernel_arguments})
                     .add_if(options.deep, {fingerprints, chunk_hashes, value_surveys})
                     .add_if(options.guards_reads, {guarded_reads})};
}

format::Chunk opening_chunk(const Options& options) {
    if (options.light && (options.deep || options.link))
        throw InputError(
            "a light recording has only copies and waits, so it cannot also be deep or measure the link");
    if (options.light && options.guards_reads)
        throw InputError("a light recording does not see events and launches, so it cannot guard reads");
    if (std::error_code problem; !std::filesystem::exists(helper_path("libpinscope-inject.so"), problem)) {
        throw GpuError(
            "this pinscope was built without a CUDA toolkit, so it cannot record. Install CUDA 12 or later, "
            "and build it again");
    }
    return format::to_chunk(start_of(options));
}

/// The files that the program is given: as its words, within an option or a shell's script, or as standard
/// input.
std::vector<std::filesystem::path> inputs_of(const Command& command) {
    std::vector<std::filesystem::path> inputs{"/proc/self/fd/0"};
    for (std::string word : command.arguments) {
        inputs.push_back(command.folder / word);
        inputs.push_back(command.folder / word.substr(word.find('=') + 1));
        std::ranges::replace_if(
            word, [](char letter) { return contains("=,<>|&;()'\"\t\n", {&letter, 1}); }, ' ');
        for (const auto part : split(word, ' ')) {
            // A script may well speak of the recording itself.
            if (!part.empty() && !part.ends_with(".pinscope")) inputs.push_back(command.folder / part);
        }
    }
    return inputs;
}

}  // namespace

Session::Session(Options options, Hooks hooks)
    : options_(std::move(options)),
      hooks_(std::move(hooks)),
      files_({.pattern = options_.output,
              .program = name_of_program(options_.command.arguments),
              .writing = {options_.may_replace, inputs_of(options_.command), hooks_.should_give_up},
              .folder = options_.command.folder},
             opening_chunk(options_)) {
    const auto folder =
        std::filesystem::weakly_canonical(std::filesystem::current_path() / options_.command.folder / "");
    if (options_.link) {
        start_link_sampler("link");
        for (const auto deadline = Clock::now() + 30s;
             !sampler_has_answered_ && listener_.has_helper() && Clock::now() < deadline;)
            receive(50ms);
    }
    start_program();
    share_out_descriptors();
    frames_.emplace(files_, options_.is_private ? std::optional(folder) : std::nullopt);
    files_.append(format::events_chunk(0, ""));
}

// The counters cover the whole GPU, so a process of our own can read them, and be ready before the program
// starts.
void Session::start_link_sampler(const char* kind) {
    Pipe samples = Pipe::open();
    link_sampler_.emplace(Command{.arguments = {helper_path("pinscope-measure"), kind},
                                  .environment = options_.command.environment,
                                  .descriptors = {{STDOUT_FILENO, samples.writer.descriptor()}},
                                  .own_process_group = true});
    samples.writer = {};
    listener_.add_helper(std::move(samples.reader));
}

void Session::start_program() {
    started_ = Clock::now();
    settings_ = {.socket = listener_.name(),
                 .deep = options_.deep,
                 .light = options_.light,
                 .guards_reads = options_.guards_reads,
                 .reads_arguments = options_.reads_arguments,
                 .begin = started_ + options_.delay,
                 .is_partial = start_of(options_).is_partial(),
                 .capture = options_.capture.text()};
    if (options_.capture.kind == trace::CaptureTrigger::Kind::signal) set_capturing(false);
    if (options_.duration) settings_.end = settings_.begin + *options_.duration;

    Command command = options_.command;
    const std::string tracer = helper_path("libpinscope-inject.so");
    const char* other = std::getenv(injection_variable);
    if (other != nullptr && *other != '\0' && !contains(other, "libpinscope-inject")) {
        note_loss(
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

// Only now, so that the program keeps the limit that it was given.
void Session::share_out_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (const rlimit raised{limit.rlim_max, limit.rlim_max}; setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    // A process may need two, for its socket and its file. The rest are for reading symbols and source.
    constexpr rlim_t own = 16;
    const std::size_t share = std::max<rlim_t>((std::max(limit.rlim_cur, own) - own) * 2 / 5, 2);
    listener_.limit_processes(files_.is_one_file() ? 2 * share : share);
    files_.limit_open_files(share);
}

void Session::tell_once(const std::string& text) {
    if (told_.insert(text).second) hooks_.tell(text);
}

void Session::note(const trace::Note& note) {
    if (!told_.contains(note.text)) last_events_.add(events::Note{note});
    tell_once(note.text);
}

void Session::take_control(std::uint32_t channel, std::string_view encoded) {
    events::Encoder of_process;
    events::Encoder& kept = channel != 0 ? of_process : last_events_;
    const auto begin = [&](events::ProcessBegan process) {
        traffic_.begin(channel);
        files_.add_process(channel, process);
        if (options_.is_private) process.host.clear();
        kept.add(process);
    };
    const auto tell = [&](const events::Note& event) {
        tell_once(event.text);
        kept.add(event);
    };
    const auto hand_over = [&](const events::ProcessEnded& event) {
        if (const std::uint64_t unanswered = traffic_.hand_over(channel); unanswered > 0) {
            kept.add(events::Loss{unanswered});
            tell({{"calls-without-records",
                   "Incomplete: the program made copies or launches of which CUPTI gave no record, as when "
                   "another profiler, such as torch.profiler, takes it over. Record without that profiler.",
                   trace::NoteKind::work_missing}});
        }
        kept.add(event);
    };
    const auto name_gpu = [&](const events::Gpu& gpu) {
        traffic_.name_gpu(channel, gpu);
        kept.add(gpu);
    };
    events::Decoder::each(
        encoded, Overloaded{[&](const events::ProcessBegan& event) { begin(event); },
                            [&](const events::ProcessEnded& event) { hand_over(event); },
                            [&](const events::Note& event) { tell(event); },
                            [&](const events::Gpu& event) { name_gpu(event); },
                            [&](const events::DevicesVisible& event) {
                                traffic_.set_view(channel, DeviceView::decode(event.assignments));
                            },
                            [&]<class Event>(const Event& event) {
                                if constexpr (events::is_one_of<Event, events::Frame, events::CellText,
                                                                events::ModuleLoaded, events::RawSample>) {
                                    frames_->add(channel, event);
                                } else {
                                    kept.add(event);
                                }
                            }});
    if (of_process.size() > 0) files_.append(format::events_chunk(channel, of_process.take()));
}

void Session::take(std::uint32_t channel, wire::Lane lane, std::string_view encoded) {
    sampler_has_answered_ = true;
    if (lane != wire::Lane::events) return take_control(channel, encoded);
    // Samples from before the first process would say nothing.
    if (channel == 0 && (totals().processes == 0 || Clock::now() < settings_.begin)) return;
    traffic_.count(channel, encoded);
    files_.append(format::events_chunk(channel, std::string(encoded)));
}

bool Session::receive(std::chrono::milliseconds patience) {
    const auto end = [&](std::uint32_t channel) {
        files_.end_process(channel);
        frames_->add(channel, events::ProcessEnded{});
        if (!traffic_.end(channel))
            note_loss("ended-unrecorded",
                      "Incomplete: a process began to use CUDA, and ended before it could be recorded.");
    };
    const auto refuse = [&] {
        note_loss(
            "other-user",
            "Incomplete: a process that runs as another user is not recorded. Run pinscope as that user.");
    };
    const bool was_busy = listener_.receive(
        patience, {.take = std::bind_front(&Session::take, this), .end = end, .refuse = refuse});
    for (const auto& problem : files_.take_problems()) hooks_.tell(problem);
    return was_busy;
}

// Only a process that has our settings can come to be recorded, wherever it has moved in the tree.
std::vector<std::string> Session::processes_left() const {
    const std::string mark = fmt::format("{}={} ", wire::settings_variable, listener_.name());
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
        const bool was_busy = receive(20ms);
        // Only now, since asking the driver for its totals may slow a program that has no use for them.
        if (totals().maps_much && !link_sampler_ && !has_ended) start_link_sampler("link-totals");
        const bool may_wait = hooks_.tick(*this);
        const auto now = Clock::now();
        const bool is_recording =
            listener_.processes_connected() > 0 || (was_busy && !listener_.has_helper());
        if (!has_ended || is_recording) last_activity_ = now;
        if (!has_ended && now < settings_.end) continue;
        ended = ended.value_or(now);
        if (is_recording) {
            empty_looks = 0;
            if (!has_ended || now < *ended + grace) continue;
            if (!may_wait) return;
            tell_once(
                "the program has ended, and children of it are still being recorded. Interrupt to stop "
                "waiting");
        } else if (now >= settings_.end) {
            return;
        } else if (const auto left = processes_left(); left.empty()) {
            ++empty_looks;
        } else if (now >= std::max(*ended, last_activity_) + grace) {
            return note_loss(
                "outlived",
                fmt::format(
                    "Incomplete: {} of the program, such as {}, outlived it and the recording. If that "
                    "uses the GPU, have the program wait for it.",
                    counted(left.size(), "process", "processes"), left.front()));
        }
    }
}

void Session::stop_link_sampler() {
    if (!link_sampler_) return;
    link_sampler_->send(SIGTERM);
    for (const auto deadline = Clock::now() + 5s; listener_.has_helper() && Clock::now() < deadline;)
        receive(50ms);
    link_sampler_.reset();
}

std::optional<lab::Run> Session::calibration(bool may_measure) {
    const auto gpu = traffic_.busiest_gpu();
    if (!gpu || !options_.calibrates) return std::nullopt;
    try {
        if (auto kept = sweep::kept_calibration(*gpu); kept || !may_measure) return kept;
        hooks_.tell("measuring this machine once, to price the fixes (--no-calibrate skips this)");
        return sweep::calibrate(*gpu, false, [&] { return !hooks_.tick(*this); });
    } catch (const Error& error) {
        note({"not-calibrated", fmt::format("This machine could not be calibrated: {}.", error.what())});
        return std::nullopt;
    }
}

void Session::record() {
    try {
        collect();
        stop_link_sampler();
    } catch (const std::exception& error) {
        note_loss("stopped-early", fmt::format("The recording stopped early: {}.", error.what()));
    }
    const Nanos wall_time = last_activity_ - started_;
    const auto status = program_->poll();
    // A program that is still running would spoil the curves, and they its timing.
    const bool is_alone = status && listener_.processes_connected() == 0;
    listener_.close();
    traffic_.end_all();
    frames_.reset();
    files_.begin_if_unused(static_cast<std::uint32_t>(program_->pid()));

    std::vector<format::Chunk> last;
    if (const auto curves = calibration(is_alone && hooks_.tick(*this)))
        last.push_back(format::calibration_chunk(*curves));
    // The user has been told why; the files that are left must say that they are not all.
    if (const std::uint64_t lost = files_.processes_lost(); lost > 0) {
        last_events_.add(events::Note{{"files-missing",
                                       fmt::format("Incomplete: the files of {} could not be written.",
                                                   counted(lost, "process", "processes")),
                                       trace::NoteKind::work_missing}});
    }
    last.push_back(format::events_chunk(0, last_events_.take()));
    last.push_back(format::to_chunk(
        format::RecordingEnd{.exit_code = status ? std::optional(status->code) : std::nullopt,
                             .signal = status ? status->signal : 0,
                             .wall_time = wall_time}));
    saved_ = files_.finish(last);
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
