#include "core/lesson/live_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "core/base/install_paths.hpp"
#include "core/base/progress.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/base/text.hpp"
#include "core/boost/launch.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "core/lesson/library.hpp"
#include "core/recorder/session.hpp"

namespace pinscope::lesson {
namespace {

namespace fs = std::filesystem;

/// Lets programs import lesson.py, and leaves no cache beside it.
std::map<std::string, std::string> python_environment() {
    const char* inherited = std::getenv("PYTHONPATH");
    return {{"PYTHONPATH",
             data_path("lessons").string() + (inherited != nullptr ? std::string(":") + inherited : "")},
            {"PYTHONDONTWRITEBYTECODE", "1"}};
}

class LiveRun {
public:
    LiveRun(const Lesson& lesson, const LiveOptions& options, fs::path results)
        : lesson_(&lesson), options_(&options), results_(std::move(results)) {}

    void measure() const {
        const lab::Diagnosis found = sweep::find_gpus(options_->should_cancel);
        check_cancelled();
        if (const auto* failure = found.first_failure()) throw GpuError(failure->text);
        lab::Run run{.start = {.machine = found.gpus.at(0), .date = utc_now()},
                     .end = {.outcome = lab::Outcome::complete}};
        if (lesson_->lab) {
            options_->tell("measuring in the lab");
            sweep::measure(
                *lesson_->lab, [&](const lab::Message& message) { run.apply(message); },
                options_->should_cancel);
            check_cancelled();
            if (run.end.outcome != lab::Outcome::complete) throw GpuError(run.end.reason);
            if (!run.skips.empty())
                throw GpuError(run.skips.front().asked.label() + " was skipped: " + run.skips.front().reason);
        }
        if (const auto source = lesson_->file("kernels.cu"); !source.empty()) {
            options_->tell("compiling kernels.cu");
            const auto compiled = sweep::compile(own::from_file(source), 0, options_->should_cancel);
            check_cancelled();
            run.kernels = compiled.value().kernels;
            replace_file(work_.path() / "kernels.cubin", compiled->image);
        }
        replace_file(results_ / machine_file, format::serialise(run));
    }

    /// Empty if the lesson has no program.
    [[nodiscard]] std::vector<std::string> program() const {
        const Language language = lesson_->language_for(options_->language);
        const auto source = lesson_->program(language);
        if (source.empty()) return {};
        if (language == Language::pycuda) return {"python3", source};
        const auto built = helper_path("lessons/" + lesson_->name);
        if (std::error_code problem; is_bundled(*lesson_) && fs::exists(built, problem)) return {built};
        options_->tell("compiling program.cu");
        build(source);
        return {work_.path() / "program"};
    }

    void record(std::vector<std::string> words, const std::string& variant) const {
        options_->tell("recording the " + variant + " program");
        words.push_back(variant);
        const File output = File::create(results_ / (variant + ".txt"));
        const File errors = File::create(work_.path() / (variant + ".log"));
        const auto tick = [&](record::Recorder& session) {
            if (is_cancelled()) session.send(SIGKILL);
            return true;
        };
        Command command{
            .arguments = words,
            .environment = python_environment(),
            .folder = work_.path(),
            .descriptors = {{STDOUT_FILENO, output.descriptor()}, {STDERR_FILENO, errors.descriptor()}},
            .own_process_group = true};
        std::optional<boost::Launch> boosted;
        if (lesson_->boosts && variant == "right") boosted.emplace(boost::Options()).apply_to(command);
        record::Session session({.command = command,
                                 .output = variant + ".pinscope",
                                 .link = lesson_->measures_link,
                                 .is_private = true,
                                 .calibrates = false},
                                {.tell = options_->tell, .tick = tick});
        session.record();
        const ExitStatus status = session.wait();
        for (const fs::path& file : session.files()) fs::copy_file(file, results_ / file.filename());
        check_cancelled();
        if (status.shell_code() != 0)
            throw GpuError(fmt::format("the {} program {}:\n{}", variant, status.describe(),
                                       trim(read_file(work_.path() / (variant + ".log")))));
        // An untraced program would read as one that made no copies.
        if (const auto& seen = session.totals();
            (seen.kernels == 0 && seen.copies.empty()) || seen.lost_records > 0)
            throw GpuError("the " + variant +
                           " program's GPU work was not all traced: see `pinscope doctor`");
    }

private:
    [[nodiscard]] bool is_cancelled() const { return options_->should_cancel && options_->should_cancel(); }
    void check_cancelled() const {
        if (is_cancelled()) throw Cancelled();
    }

    void build(const fs::path& source) const {
        const File log = File::create(work_.path() / "nvcc.log");
        std::optional<ChildProcess> nvcc;
        try {
            nvcc.emplace(
                Command{.arguments = {"nvcc", "-std=c++17", "-g", "-O2", "-arch=native", "-I",
                                      data_path("lessons"), "-o", work_.path() / "program", source, "-lcuda"},
                        .descriptors = {{STDOUT_FILENO, log.descriptor()}, {STDERR_FILENO, log.descriptor()}},
                        .own_process_group = true});
        } catch (const InputError&) {
            throw GpuError("its C++ program needs nvcc, which is not on the PATH");
        }
        for (; !nvcc->poll(); usleep(20'000)) check_cancelled();
        if (nvcc->wait().shell_code() != 0)
            throw InputError(fmt::format("{} does not compile:\n{}", source.string(),
                                         trim(read_file(work_.path() / "nvcc.log"))));
    }

    const Lesson* lesson_;
    const LiveOptions* options_;
    fs::path results_;
    TemporaryFolder work_;
};

}  // namespace

void run_into(const Lesson& lesson, const LiveOptions& options, const fs::path& results) {
    const LiveRun run(lesson, options, results);
    run.measure();
    if (const auto program = run.program(); !program.empty()) {
        for (const char* variant : variants) run.record(program, variant);
    }
}

Results take_live_results(const Lesson& lesson, const LiveOptions& options, const fs::path& results) {
    Results taken = load_results(results, true);
    if (options.saves_recording) {
        std::error_code problem;
        fs::create_directory(lesson.folder / "recorded", problem);
        for (const auto& file : fs::directory_iterator(results))
            replace_file(lesson.folder / "recorded" / file.path().filename(), read_file(file));
    }
    return taken;
}

Results run_live(const Lesson& lesson, const LiveOptions& options) {
    const TemporaryFolder results;
    run_into(lesson, options, results.path());
    return take_live_results(lesson, options, results.path());
}

}  // namespace pinscope::lesson
