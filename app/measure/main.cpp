// The child process that touches the GPU. It answers on standard output: a lab run as the chunks of a
// .pinscope file, a diagnosis as JSON, the link's samples as the tracer's messages.
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/inheritance.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/lab/measure/diagnose.hpp"
#include "core/lab/measure/link_watch.hpp"
#include "core/lab/measure/own_program.hpp"
#include "core/lab/measure/runner.hpp"

namespace {

using namespace pinscope;

void compile_only(const lab::Plan& plan, const measure::Report& report, const File& answer) {
    const bool has_gpu = !measure::find_gpus().gpus.empty();
    const auto compiled = has_gpu ? measure::compile_for(cuda::Context(plan.device), plan.own.value())
                                  : compile::compile(plan.own.value(), std::nullopt, nullptr);
    for (const auto& facts : compiled.kernels) report(facts);
    if (!compiled.log.empty()) report(lab::Note{compiled.log});
    answer.write(format::encode({.tag = format::image_tag, .payload = compiled.image}));
}

int carry_out(std::string_view command, const File& answer) {
    const auto report = [&](const lab::Message& message) {
        answer.write(format::encode(format::to_chunk(message)));
    };
    answer.write(format::file_header());
    try {
        const lab::Plan plan = format::decode_plan(File(dup(STDIN_FILENO), "the plan").read_rest());
        command == "lab" ? measure::run_plan(plan, report) : compile_only(plan, report, answer);
        report(lab::RunEnd{.outcome = lab::Outcome::complete});
        return 0;
    } catch (const std::exception& error) {
        report(lab::RunEnd{.outcome = lab::Outcome::failed, .reason = error.what()});
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
    }
}

int run(const std::vector<std::string_view>& arguments) {
    settle_inheritance();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Whatever a library prints must not land in the answer.
    const File answer(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "the answer");
    dup2(STDERR_FILENO, STDOUT_FILENO);

    if (arguments.size() == 1 && (arguments[0] == "lab" || arguments[0] == "compile"))
        return carry_out(arguments[0], answer);
    if (arguments.size() == 1 && (arguments[0] == "link" || arguments[0] == "link-totals")) {
        release_inherited_descriptors();
        static volatile std::sig_atomic_t should_stop = 0;
        std::signal(SIGTERM, [](int /*number*/) { should_stop = 1; });
        const auto watch = arguments[0] == "link" ? measure::watch_link : measure::watch_link_totals;
        watch(answer, [] { return should_stop != 0; });
        return 0;
    }
    if (arguments.size() != 1 || (arguments[0] != "gpus" && arguments[0] != "doctor")) {
        throw InputError("this is a helper: run `pinscope lab` or `pinscope doctor`");
    }
    answer.write(
        format::encode_diagnosis(arguments[0] == "gpus" ? measure::find_gpus() : measure::diagnose()));
    return 0;
}

}  // namespace

int main(int count, char** arguments) {
    try {
        return run({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "pinscope-measure: %s\n", error.what());
        return 2;
    }
}
