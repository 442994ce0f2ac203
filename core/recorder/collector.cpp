#include "core/recorder/collector.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "core/base/install_paths.hpp"
#include "core/base/overloaded.hpp"
#include "core/io/native/decoder.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/recorder/recording_files.hpp"

namespace pinscope::record {

using namespace std::chrono_literals;

Collector::Collector(const Options& options, Sink& sink, Tell tell)
    : options_(&options),
      sink_(&sink),
      tell_(std::move(tell)),
      folder_(
          std::filesystem::weakly_canonical(std::filesystem::current_path() / options.command.folder / "")) {
    if (std::error_code problem; !std::filesystem::exists(helper_path("libpinscope-inject.so"), problem)) {
        throw GpuError(
            "this pinscope was built without a CUDA toolkit, so it cannot record. Install CUDA 12 or later, "
            "and build it again");
    }
    if (!options.link) return;
    start_link_sampler("link");
    for (const auto deadline = Clock::now() + 30s;
         !sampler_has_answered_ && listener_.has_helper() && Clock::now() < deadline;)
        receive(50ms);
}

wire::Settings Collector::settings_from(Clock::time_point now) {
    begin_ = now + options_->delay;
    return {.socket = listener_.name(),
            .deep = options_->deep,
            .light = options_->light,
            .guards_reads = options_->guards_reads,
            .reads_arguments = options_->reads_arguments,
            .begin = begin_,
            .end = options_->duration ? begin_ + *options_->duration : Clock::time_point::max(),
            .is_partial = options_->start().is_partial(),
            .capture = options_->capture.text()};
}

void Collector::begin() {
    share_out_descriptors();
    frames_.emplace(
        *sink_, symbols::FrameResolver::Naming{options_->is_private ? std::optional(folder_) : std::nullopt,
                                               options_->source_names});
    sink_->append(format::events_chunk(0, ""));
}

// The counters cover the whole GPU, so a process of our own can read them, and be ready before the program
// starts.
void Collector::start_link_sampler(const char* kind) {
    Pipe samples = Pipe::open();
    link_sampler_.emplace(Command{.arguments = {helper_path("pinscope-measure"), kind},
                                  .environment = options_->command.environment,
                                  .descriptors = {{STDOUT_FILENO, samples.writer.descriptor()}},
                                  .own_process_group = true});
    samples.writer = {};
    listener_.add_helper(std::move(samples.reader));
}

void Collector::watch_link_if_mapped() {
    if (totals().maps_much && !link_sampler_) start_link_sampler("link-totals");
}

void Collector::stop_link_sampler() {
    if (!link_sampler_) return;
    link_sampler_->send(SIGTERM);
    for (const auto deadline = Clock::now() + 5s; listener_.has_helper() && Clock::now() < deadline;)
        receive(50ms);
    link_sampler_.reset();
}

void Collector::share_out_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (const rlimit raised{limit.rlim_max, limit.rlim_max}; setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    // A process may need two, for its socket and its file. The rest are for reading symbols and source.
    constexpr rlim_t own = 16;
    const std::size_t share = std::max<rlim_t>((std::max(limit.rlim_cur, own) - own) * 2 / 5, 2);
    listener_.limit_processes(sink_->limit_open_files(share) ? share : 2 * share);
}

void Collector::tell_once(const std::string& text) {
    if (told_.insert(text).second) tell_(text);
}

void Collector::note(const trace::Note& note) {
    if (!told_.contains(note.text)) last_events_.add(events::Note{note});
    tell_once(note.text);
}

void Collector::take_control(std::uint32_t channel, std::string_view encoded) {
    events::Encoder of_process;
    events::Encoder& kept = channel != 0 ? of_process : last_events_;
    const auto begin = [&](events::ProcessBegan process) {
        traffic_.begin(channel);
        sink_->add_process(channel, process);
        if (options_->is_private) process.host.clear();
        kept.add(process);
    };
    const auto tell = [&](const events::Note& event) {
        tell_once(event.text);
        kept.add(event);
    };
    const auto hand_over = [&](const events::ProcessEnded& event) {
        may_end_.erase(channel);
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
                            [&](const events::MayEnd& /*event*/) { may_end_.insert(channel); },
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
    if (of_process.size() > 0) sink_->append(format::events_chunk(channel, of_process.take()));
}

void Collector::take(std::uint32_t channel, wire::Lane lane, std::string_view encoded) {
    sampler_has_answered_ = true;
    if (lane != wire::Lane::events) return take_control(channel, encoded);
    // Samples from before the first process would say nothing.
    if (channel == 0 && (totals().processes == 0 || Clock::now() < begin_)) return;
    may_end_.erase(channel);
    traffic_.count(channel, encoded);
    sink_->append(format::events_chunk(channel, std::string(encoded)));
}

bool Collector::receive(std::chrono::milliseconds patience) {
    const auto end = [&](std::uint32_t channel) {
        if (may_end_.contains(channel)) {
            events::Encoder ending;
            ending.add(events::ProcessEnded{});
            take_control(channel, ending.take());
        }
        sink_->end_process(channel);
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
        patience, {.take = std::bind_front(&Collector::take, this), .end = end, .refuse = refuse});
    for (const auto& problem : sink_->take_problems()) tell_(problem);
    return was_busy;
}

void Collector::close() {
    listener_.close();
    traffic_.end_all();
    frames_.reset();
}

std::optional<lab::Run> Collector::calibration(const sweep::ShouldCancel& should_cancel) {
    const auto gpu = traffic_.busiest_gpu();
    if (!gpu || !options_->calibrates) return std::nullopt;
    try {
        if (auto kept = sweep::kept_calibration(*gpu); kept || !should_cancel) return kept;
        tell_("measuring this machine once, to price the fixes (--no-calibrate skips this)");
        return sweep::calibrate(*gpu, false, should_cancel);
    } catch (const Error& error) {
        note({"not-calibrated", fmt::format("This machine could not be calibrated: {}.", error.what())});
        return std::nullopt;
    }
}

std::vector<std::filesystem::path> Collector::finish(pid_t program, const format::RecordingEnd& end,
                                                     const sweep::ShouldCancel& should_cancel) {
    std::vector<format::Chunk> last;
    if (const auto curves = calibration(should_cancel)) last.push_back(format::calibration_chunk(*curves));
    last.push_back(format::events_chunk(0, last_events_.take()));
    last.push_back(format::to_chunk(end));
    auto saved = sink_->finish(this_launcher(static_cast<std::uint32_t>(program)), last);
    for (const auto& problem : sink_->take_problems()) tell_(problem);
    return saved;
}

}  // namespace pinscope::record
