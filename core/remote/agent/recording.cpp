#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "core/recorder/recording_files.hpp"
#include "core/recorder/session.hpp"
#include "core/remote/agent/agent.hpp"
#include "core/remote/messages.hpp"
#include "core/remote/streams.hpp"

namespace pinscope::remote {
namespace {

using namespace std::chrono_literals;

/// Nothing of the recording is kept on this side.
class LinkSink final : public record::Sink {
public:
    LinkSink(Link& link, std::function<void()> before_end)
        : link_(&link), before_end_(std::move(before_end)) {}

    void add_process(std::uint32_t channel, const events::ProcessBegan& process) override {
        link_->send(message(tag::process_began, process, channel));
    }
    void end_process(std::uint32_t channel) override {
        link_->send(message(tag::process_ended, {}, channel));
    }
    void append(const format::Chunk& chunk) override { link_->send(chunk); }
    std::vector<std::filesystem::path> finish(const events::ProcessBegan& /*program*/,
                                              std::span<const format::Chunk> last) override {
        before_end_();
        link_->send(message(tag::finished, std::vector(last.begin(), last.end())));
        return {};
    }

private:
    Link* link_;
    std::function<void()> before_end_;
};

/// Records a program, and stands in for the terminal that it would have had.
class Attendant {
public:
    Attendant(Link& link, const json& request) : link_(&link), options_(request.at("options")) {
        options_.command = request.at("command").get<FarCommand>().here();
        const Pipe& errors = pipes_.at(request.at("has_one_output") ? STDOUT_FILENO : STDERR_FILENO);
        options_.command.descriptors = {{STDIN_FILENO, pipes_[0].reader.descriptor()},
                                        {STDOUT_FILENO, pipes_[1].writer.descriptor()},
                                        {STDERR_FILENO, errors.writer.descriptor()}};
        // They are emptied 50 times a second, and a talkative program should not wait for that.
        for (const Pipe& pipe : pipes_)
            fcntl(pipe.reader.descriptor(), F_SETPIPE_SZ, static_cast<int>((1_MiB).count));
    }

    ExitStatus run() {
        const auto tell = [&](const std::string& text) { link_->send(message(tag::told, text)); };
        const auto started = [&](pid_t program) {
            pipes_[0].reader = {};
            pipes_[1].writer = {};
            pipes_[2].writer = {};
            link_->send(message(tag::started, record::this_launcher(static_cast<std::uint32_t>(program))));
        };
        link_->send(message(tag::progress, running_in(options_.command)));
        session_.emplace(
            options_,
            record::Recorder::Hooks{.tell = tell,
                                    .tick = [&](record::Recorder& /*session*/) { return tick(); },
                                    .started = started},
            std::make_unique<LinkSink>(*link_, [&] { report(true); }));
        session_->record();
        const ExitStatus status = session_->wait();
        report(true);
        return status;
    }

private:
    // Silence alone ends nothing: the user may have pressed Ctrl-Z, and a lost network closes the link in
    // time.
    bool tick() {
        while (const auto order = link_->receive(0ms)) obey(*order);
        if (link_->has_ended() && !std::exchange(has_hung_up_, true)) session_->send(SIGHUP);
        input_.write_ready();
        if (input_.has_ended() || has_hung_up_) pipes_[0].writer = {};
        report(has_hung_up_);
        return may_wait_ && !has_hung_up_;
    }

    void obey(const format::Chunk& order) {
        if (order.tag == tag::signal) {
            session_->send(content_of(order));
        } else if (order.tag == tag::capturing) {
            session_->set_capturing(content_of(order));
        } else if (order.tag == tag::stop) {
            may_wait_ = false;
        } else if (order.channel == STDIN_FILENO) {
            input_.take(order);
        } else {
            outputs_.at(order.channel - 1).take(order);
        }
    }

    void report(bool sends_all) {
        for (std::size_t at = 0; at < outputs_.size(); ++at) {
            outputs_.at(at).send_ready(sends_all);
            if (outputs_.at(at).has_ended()) pipes_.at(at + 1).reader = {};
        }
        if (json totals = session_->totals(); totals != last_totals_) {
            link_->send(message(tag::totals, totals));
            last_totals_ = std::move(totals);
        }
    }

    Link* link_;
    record::Options options_;
    std::array<Pipe, 3> pipes_{Pipe::open(), Pipe::open(), Pipe::open()};
    StreamReceiver input_{*link_, STDIN_FILENO, pipes_[0].writer.descriptor()};
    std::array<StreamSender, 2> outputs_{{{*link_, STDOUT_FILENO, pipes_[1].reader.descriptor()},
                                          {*link_, STDERR_FILENO, pipes_[2].reader.descriptor()}}};
    std::optional<record::Session> session_;
    json last_totals_;
    bool may_wait_ = true;
    bool has_hung_up_ = false;
};

}  // namespace

format::Chunk serve_recording(Link& link, const format::Chunk& request) {
    return message(tag::done, Attendant(link, content_of(request)).run());
}

}  // namespace pinscope::remote
