#include <sys/stat.h>
#include <unistd.h>

#include "core/base/progress.hpp"
#include "core/io/native/encoder.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/recorder/recording_files.hpp"
#include "core/recorder/session.hpp"
#include "core/remote/connection.hpp"
#include "core/remote/jobs.hpp"
#include "core/remote/messages.hpp"
#include "core/remote/streams.hpp"

namespace pinscope::remote {
namespace {

using namespace std::chrono_literals;

int descriptor_for(const Command& command, int stream) {
    const auto given = command.descriptors.find(stream);
    return given != command.descriptors.end() ? given->second : stream;
}

/// Then they share a pipe there, and keep their order.
bool has_one_output(const Command& command) {
    struct stat out{};
    struct stat errors{};
    return fstat(descriptor_for(command, STDOUT_FILENO), &out) == 0 &&
           fstat(descriptor_for(command, STDERR_FILENO), &errors) == 0 && out.st_dev == errors.st_dev &&
           out.st_ino == errors.st_ino;
}

/// The near end of a program that the agent records.
class FarRecorder final : public record::Recorder {
public:
    FarRecorder(const Target& target, const Watch& watch, const record::Options& options, Hooks hooks)
        : hooks_(std::move(hooks)),
          files_(
              {.pattern = options.output,
               .program = options.program_name(),
               .writing = {options.may_replace, record::inputs_of({.arguments = options.command.arguments}),
                           hooks_.should_give_up},
               .is_elsewhere = true},
              format::to_chunk(options.start())),
          connection_(target, watch),
          input_(connection_.link(), STDIN_FILENO, descriptor_for(options.command, STDIN_FILENO)),
          outputs_{{{connection_.link(), STDOUT_FILENO, descriptor_for(options.command, STDOUT_FILENO)},
                    {connection_.link(), STDERR_FILENO, descriptor_for(options.command, STDERR_FILENO)}}} {
        connection_.link().send(message(tag::record, {{"options", options},
                                                      {"command", FarCommand::from(options.command)},
                                                      {"has_one_output", has_one_output(options.command)}}));
        while (!program_) {
            if (watch.is_cancelled()) throw Cancelled();
            const auto chunk = connection_.receive(50ms);
            if (chunk && chunk->tag != tag::progress) take(*chunk);
            if (chunk && chunk->tag == tag::progress && watch.tell) watch.tell(content_of(*chunk));
        }
    }

    void record() override {
        serve_until([&] { return has_finished_; });
        if (has_finished_) return;
        // With no end, the files say that they were cut off.
        events::Encoder note;
        note.add(
            events::Note{{"connection-lost",
                          "Incomplete: the connection to the machine that ran the program was lost, and this "
                          "is what had arrived.",
                          trace::NoteKind::work_missing}});
        finish({format::events_chunk(0, note.take())});
    }

    ExitStatus wait() override {
        serve_until([&] { return status_.has_value(); });
        if (!status_) throw ConnectionLost(loss_.value());
        return *status_;
    }

    void send(int signal) override { connection_.link().send(message(tag::signal, signal)); }
    void set_capturing(bool is_on) override { connection_.link().send(message(tag::capturing, is_on)); }
    [[nodiscard]] const record::LiveTotals& totals() const override { return totals_; }
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const override { return saved_; }

private:
    /// Or until the link is lost; and then until the program's output so far has been written.
    void serve_until(const auto& is_done) {
        while (true) {
            const bool is_behind = std::ranges::any_of(outputs_, &StreamReceiver::has_unwritten);
            const bool is_over = loss_ || is_done();
            if (is_over && (!is_behind || has_stopped_waiting_)) return;
            if (is_over) std::this_thread::sleep_for(1ms);
            try {
                if (const auto chunk = is_over ? std::nullopt : connection_.receive(is_behind ? 1ms : 20ms))
                    take(*chunk);
            } catch (const Error& error) {
                loss_ = error.what();
            }
            input_.send_ready();
            for (StreamReceiver& output : outputs_) output.write_ready();
            if (hooks_.tick(*this) || std::exchange(has_stopped_waiting_, true)) continue;
            connection_.link().send(message(tag::stop));
            connection_.lose_patience();
        }
    }

    void take(const format::Chunk& chunk) {
        if (chunk.tag == tag::data || chunk.tag == tag::taken || chunk.tag == tag::closed) {
            chunk.channel == STDIN_FILENO ? input_.take(chunk) : outputs_.at(chunk.channel - 1).take(chunk);
        } else if (chunk.tag == tag::told) {
            hooks_.tell(content_of(chunk));
        } else if (chunk.tag == tag::totals) {
            totals_ = content_of(chunk);
        } else if (chunk.tag == tag::started) {
            program_ = content_of(chunk).get<events::ProcessBegan>();
        } else if (chunk.tag == tag::process_began) {
            files_.add_process(chunk.channel, content_of(chunk));
        } else if (chunk.tag == tag::process_ended) {
            files_.end_process(chunk.channel);
        } else if (chunk.tag == tag::finished) {
            finish(content_of(chunk));
        } else if (chunk.tag == tag::done) {
            status_ = content_of(chunk).get<ExitStatus>();
        } else {
            files_.append(chunk);
        }
        for (const auto& problem : files_.take_problems()) hooks_.tell(problem);
    }

    void finish(const std::vector<format::Chunk>& last) {
        has_finished_ = true;
        saved_ = files_.finish(program_.value(), last);
        for (const auto& problem : files_.take_problems()) hooks_.tell(problem);
    }

    Hooks hooks_;
    record::RecordingFiles files_;
    Connection connection_;
    StreamSender input_;
    std::array<StreamReceiver, 2> outputs_;
    std::optional<events::ProcessBegan> program_;
    record::LiveTotals totals_;
    std::vector<std::filesystem::path> saved_;
    std::optional<ExitStatus> status_;
    std::optional<std::string> loss_;
    bool has_finished_ = false;
    bool has_stopped_waiting_ = false;
};

}  // namespace

std::unique_ptr<record::Recorder> start_recording(const Target& target, const Watch& watch,
                                                  record::Options options, record::Recorder::Hooks hooks) {
    if (target.is_local()) return std::make_unique<record::Session>(std::move(options), std::move(hooks));
    return std::make_unique<FarRecorder>(target, watch, options, std::move(hooks));
}

}  // namespace pinscope::remote
