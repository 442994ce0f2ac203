#include "core/remote/jobs.hpp"

#include <unistd.h>

#include "core/base/progress.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "core/lesson/library.hpp"
#include "core/remote/connection.hpp"
#include "core/remote/messages.hpp"

namespace pinscope::remote {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// One request, and its answers.
class Job {
public:
    Job(const Target& target, const Watch& watch) : watch_(&watch), connection_(target, watch) {}

    void send(const fs::path& name, const File& file) {
        send_file(connection_.link(), name, file, [&] {
            if (watch_->is_cancelled()) throw Cancelled();
        });
    }

    /// Under their whole paths, so that they lie there as they do here.
    void send_headers(const lab::OwnKernel& kernel) {
        for (const fs::path& header : own::headers_of(kernel))
            send(header.relative_path(), File::open(header));
    }

    /// Returns the last answer. `take` gets the others, but for files, which go to `received()`.
    json run(const format::Chunk& request, const std::function<void(const format::Chunk&)>& take = {}) {
        connection_.link().send(request);
        for (bool has_stopped = false;;) {
            if (!has_stopped && watch_->is_cancelled()) {
                has_stopped = true;
                connection_.link().send(message(tag::stop));
                connection_.lose_patience();
            }
            const auto answer = connection_.receive(50ms);
            if (!answer) continue;
            if (answer->tag == tag::done) return content_of(*answer);
            if (answer->tag == tag::file) {
                keep_file(*answer, received());
            } else if (take) {
                take(*answer);
            }
        }
    }

    const fs::path& received() { return (folder_ ? *folder_ : folder_.emplace()).path(); }

private:
    const Watch* watch_;
    Connection connection_;
    std::optional<TemporaryFolder> folder_;
};

lab::Diagnosis ask_about(const Target& target, const Watch& watch, const char* question) {
    try {
        lab::Diagnosis found =
            format::decode_diagnosis(Job(target, watch).run(message(question)).get<std::string>());
        found.checks.insert(found.checks.begin(),
                            {.id = "ssh", .text = "pinscope " PINSCOPE_VERSION " runs on " + target.host});
        return found;
    } catch (const Cancelled&) {
        return {};
    } catch (const Error& error) {
        return {.checks = {{.id = "ssh", .status = lab::Check::Status::failed, .text = error.what()}}};
    }
}

}  // namespace

lab::Diagnosis find_gpus(const Target& target, const Watch& watch) {
    return target.is_local() ? sweep::find_gpus(watch.should_cancel)
                             : ask_about(target, watch, tag::find_gpus);
}

lab::Diagnosis diagnose(const Target& target, const Watch& watch) {
    return target.is_local() ? sweep::diagnose() : ask_about(target, watch, tag::doctor);
}

void measure(const Target& target, const Watch& watch, const lab::Plan& plan,
             const sweep::Listener& listener) {
    if (target.is_local()) return sweep::measure(plan, listener, watch.should_cancel);
    bool is_under_way = false;
    try {
        Job job(target, watch);
        if (plan.own) job.send_headers(*plan.own);
        job.run({.tag = tag::measure, .payload = format::encode_plan(plan)}, [&](const format::Chunk& chunk) {
            const lab::Message told = format::to_lab_message(chunk).value();
            is_under_way = !std::holds_alternative<lab::RunEnd>(told);
            listener(told);
        });
    } catch (const ConnectionLost& error) {
        if (!is_under_way) throw;
        listener(lab::RunEnd{.outcome = lab::Outcome::failed, .reason = error.what()});
    } catch (const Cancelled&) {
        return;  // As here, a run that never started says nothing.
    }
}

std::optional<sweep::Compilation> compile(const Target& target, const Watch& watch,
                                          const lab::OwnKernel& kernel, int device) {
    if (target.is_local()) return sweep::compile(kernel, device, watch.should_cancel);
    try {
        Job job(target, watch);
        job.send_headers(kernel);
        sweep::Compilation compiled;
        const json log = job.run(
            {.tag = tag::compile, .payload = format::encode_plan({.device = device, .own = kernel})},
            [&](const format::Chunk& chunk) {
                compiled.kernels.push_back(std::get<lab::KernelFacts>(format::to_lab_message(chunk).value()));
            });
        if (log.is_null()) return std::nullopt;
        compiled.log = log;
        return compiled;
    } catch (const Cancelled&) {
        return std::nullopt;
    }
}

lesson::Results run_live(const Target& target, const Watch& watch, const lesson::Lesson& lesson,
                         const lesson::LiveOptions& options) {
    if (target.is_local()) return lesson::run_live(lesson, options);
    Job job(target, watch);
    const bool is_bundled = lesson::is_bundled(lesson);
    for (const auto& entry :
         is_bundled ? fs::recursive_directory_iterator() : fs::recursive_directory_iterator(lesson.folder)) {
        const fs::path name = entry.path().lexically_relative(lesson.folder);
        if (entry.is_regular_file() && *name.begin() != "recorded" && !name.native().starts_with('.'))
            job.send(lesson.name / name, File::open(entry));
    }
    const json has_run =
        job.run(message(tag::lesson,
                        {{"name", lesson.name}, {"is_bundled", is_bundled}, {"language", options.language}}),
                [&](const format::Chunk& told) { options.tell(content_of(told)); });
    if (!has_run) throw Cancelled();
    return lesson::take_live_results(lesson, options, job.received());
}

boost::Trial run_trial(const Target& target, const Watch& watch, const boost::TrialPlan& plan,
                       const boost::TrialHooks& hooks) {
    if (target.is_local()) return boost::run_trial(plan, hooks);
    plan.check();
    boost::Trial trial{.command = plan.command.arguments,
                       .date = utc_now(),
                       .runs_planned = plan.runs(),
                       .why_no_recording = "no run was recorded",
                       .was_cancelled = true};
    std::optional<Job> job;
    try {
        job.emplace(target, watch);
        if (plan.input >= 0) job->send("input", {dup(plan.input), "standard input"});
        const json request{{"plan", plan}, {"command", FarCommand::from(plan.command)}};
        trial = job->run(message(tag::trial, request), [&](const format::Chunk& chunk) {
            const json told = content_of(chunk);
            if (chunk.tag == tag::told) return watch.tell ? watch.tell(told) : void();
            trial = told.at("so_far");
            hooks.progress(told.at("runs"), told.at("words"));
        });
    } catch (const Cancelled&) {
        return trial;
    } catch (const ConnectionLost& error) {
        if (trial.rounds.empty()) throw;
        trial.was_cancelled = true;
        trial.why_cut_short = error.what();
    }
    trial.host = target.host;
    if (const fs::path file = job->received() / "run.pinscope"; trial.why_no_recording.empty())
        trial.recording = analysis::analyse(format::load({file})).recording;
    return trial;
}

}  // namespace pinscope::remote
