#include "core/remote/agent/agent.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "core/base/install_paths.hpp"
#include "core/base/job_identity.hpp"
#include "core/base/progress.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/lesson/live_run.hpp"
#include "core/remote/messages.hpp"

namespace pinscope::remote {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class Agent {
public:
    Agent(File input, File output) : link_(std::move(input), std::move(output), true) {}

    void serve() {
        link_.send({.tag = tag::hello, .payload = PINSCOPE_VERSION});
        try {
            if (const auto request = await_request()) link_.send(carry_out(*request));
        } catch (const std::exception& error) {
            link_.send(message(tag::failed, {{"text", error.what()},
                                             {"is_gpus", dynamic_cast<const GpuError*>(&error) != nullptr}}));
        }
        folder_.reset();
        link_.flush();
    }

private:
    [[nodiscard]] bool is_alone() const { return link_.has_ended() || link_.silence() > timeout_; }
    const fs::path& received() { return (folder_ ? *folder_ : folder_.emplace()).path(); }

    std::optional<format::Chunk> await_request() {
        while (!is_alone()) {
            auto chunk = link_.receive(100ms);
            if (!chunk) continue;
            if (chunk->tag == tag::hello) {
                timeout_ = content_of(*chunk);
            } else if (chunk->tag == tag::file) {
                keep_file(*chunk, received());
            } else {
                return chunk;
            }
        }
        return std::nullopt;
    }

    format::Chunk carry_out(const format::Chunk& request) {
        if (request.tag == tag::record) return serve_recording(link_, request);
        if (request.tag == tag::find_gpus)
            return message(tag::done, format::encode_diagnosis(sweep::find_gpus(should_cancel_)));
        if (request.tag == tag::doctor)
            return message(tag::done, format::encode_diagnosis(sweep::diagnose()));
        if (request.tag == tag::lesson) return message(tag::done, run_lesson(content_of(request)));
        if (request.tag == tag::trial) return message(tag::done, run_trial(content_of(request)));
        lab::Plan plan = format::decode_plan(request.payload);
        if (plan.own) {
            plan.own->folder = received() / fs::path(plan.own->folder).relative_path();
            fs::create_directories(plan.own->folder);  // An #include may lead out of it.
        }
        if (request.tag == tag::compile) return message(tag::done, compile(plan));
        sweep::measure(
            plan, [&](const lab::Message& told) { link_.send(format::to_chunk(told)); }, should_cancel_);
        return message(tag::done);
    }

    json compile(const lab::Plan& plan) {
        const auto compiled = sweep::compile(plan.own.value(), plan.device, should_cancel_);
        if (!compiled) return nullptr;
        for (const auto& facts : compiled->kernels) link_.send(format::to_chunk(facts));
        return compiled->log;
    }

    bool run_lesson(const json& request) {
        const fs::path shelf = request.at("is_bundled") ? data_path("lessons") : received();
        const TemporaryFolder results;
        try {
            lesson::run_into(lesson::load(shelf / request.at("name").get<std::string>()),
                             {.language = request.at("language"),
                              .tell = [&](const std::string& text) { link_.send(message(tag::told, text)); },
                              .should_cancel = should_cancel_},
                             results.path());
        } catch (const Cancelled&) {
            return false;
        }
        for (const auto& file : fs::directory_iterator(results.path()))
            send_file(link_, file.path().filename(), File::open(file));
        return true;
    }

    json run_trial(const json& request) {
        boost::TrialPlan plan = request.at("plan");
        plan.command = request.at("command").get<FarCommand>().here();
        link_.send(message(tag::told, running_in(plan.command)));
        const File input = fs::exists(received() / "input") ? File::open(received() / "input") : File();
        plan.input = input.descriptor();
        json so_far;
        return boost::run_trial(
            plan,
            {.progress =
                 [&](int runs, const std::string& words) {
                     link_.send(
                         message(tag::progress, {{"runs", runs}, {"words", words}, {"so_far", so_far}}));
                 },
             .should_cancel = should_cancel_,
             .so_far = [&](const boost::Trial& trial) { so_far = trial; },
             .recorded = [&](const fs::path& file) { send_file(link_, "run.pinscope", File::open(file)); }});
    }

    Link link_;
    Nanos timeout_ = 60s;
    std::optional<TemporaryFolder> folder_;
    bool is_cancelled_ = false;
    /// Nothing but a stop comes while these jobs run.
    sweep::ShouldCancel should_cancel_ = [this] {
        return is_cancelled_ = is_cancelled_ || link_.receive(0ms) || is_alone();
    };
};

}  // namespace

std::string running_in(const Command& command) {
    return "running in " + command.folder.string() + " on " + host_name();
}

void serve() {
    if (isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0)
        throw InputError("this is the far end of --host, and a terminal would change what it sends");
    File input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "the link");
    File output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "the link");
    // No child may read the link, or hold it open.
    dup2(File::open("/dev/null").descriptor(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Caught and not ignored, which a program would inherit.
    std::signal(SIGPIPE, [](int /*number*/) {});
    // The end of its input tells of a hang-up, and it must then tidy up.
    if (std::signal(SIGHUP, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
    Agent(std::move(input), std::move(output)).serve();
}

}  // namespace pinscope::remote
