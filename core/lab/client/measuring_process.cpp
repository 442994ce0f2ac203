#include "core/lab/client/measuring_process.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "core/base/child_process.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/io/native/lab_chunks.hpp"

namespace pinscope::sweep {
namespace {

constexpr int bad_input_status = 2;

/// Runs the helper and hands on its output. None if it was cancelled.
std::optional<ExitStatus> run_helper(const std::string& command, std::string_view input,
                                     const ShouldCancel& should_cancel,
                                     const std::function<void(std::string_view)>& take,
                                     const DeviceView& view = DeviceView::of_this_process()) {
    const auto helper = helper_path("pinscope-measure");
    if (std::error_code problem; !std::filesystem::exists(helper, problem)) {
        throw GpuError(
            "this pinscope was built without a CUDA toolkit, so it cannot measure. "
            "Install CUDA 12 or later, and build it again");
    }
    const File given = File::in_memory(input);
    Pipe output = Pipe::open();
    ChildProcess child(
        {.arguments = {helper, command},
         .environment = view.assigned,
         .descriptors = {{STDIN_FILENO, given.descriptor()}, {STDOUT_FILENO, output.writer.descriptor()}},
         .own_process_group = true,
         .unset = {DeviceView::variables.begin(), DeviceView::variables.end()}});
    output.writer = {};

    bool cancelled = false;
    while (true) {
        if (!cancelled && should_cancel && should_cancel()) {
            cancelled = true;
            child.send(SIGKILL);  // What it has already sent is still read.
        }
        pollfd waiting{.fd = output.reader.descriptor(), .events = POLLIN};
        if (::poll(&waiting, 1, 50) <= 0) continue;
        const std::string data = output.reader.read_some();
        if (data.empty()) break;
        take(data);
    }
    const ExitStatus status = child.wait();
    return cancelled ? std::nullopt : std::optional(status);
}

lab::Diagnosis ask(const std::string& question, const ShouldCancel& should_cancel) {
    try {
        std::string answer;
        const auto status =
            run_helper(question, "", should_cancel, [&](std::string_view data) { answer += data; });
        if (!status) return {};
        if (status->shell_code() != 0) throw GpuError("the measuring process " + status->describe());
        return format::decode_diagnosis(answer);
    } catch (const Error& error) {
        return {.checks = {{.id = "measuring", .status = lab::Check::Status::failed, .text = error.what()}}};
    }
}

}  // namespace

void measure(const lab::Plan& plan, const Listener& listener, const ShouldCancel& should_cancel,
             const DeviceView& view) {
    format::ChunkReader reader;
    bool has_started = false;
    std::optional<lab::RunEnd> end;
    const auto status = run_helper(
        "lab", format::encode_plan(plan), should_cancel,
        [&](std::string_view data) {
            reader.feed(data);
            while (const auto chunk = reader.next()) {
                const auto message = format::to_lab_message(*chunk);
                if (!message) continue;
                if (const auto* last = std::get_if<lab::RunEnd>(&*message)) {
                    end = *last;
                } else {
                    has_started = true;
                    listener(*message);
                }
            }
        },
        view);
    if (!end) {
        end = status ? lab::RunEnd{.outcome = lab::Outcome::failed,
                                   .reason = "the measuring process " + status->describe()}
                     : lab::RunEnd{.outcome = lab::Outcome::cancelled};
    }
    if (has_started) {
        listener(*end);
    } else if (status && status->shell_code() == bad_input_status) {
        throw InputError(end->reason);
    } else if (status) {
        throw GpuError(end->reason);
    }
}

std::optional<Compilation> compile(const lab::OwnKernel& kernel, int device,
                                   const ShouldCancel& should_cancel) {
    format::ChunkReader reader;
    const auto status = run_helper("compile", format::encode_plan({.device = device, .own = kernel}),
                                   should_cancel, [&](std::string_view data) { reader.feed(data); });
    if (!status) return std::nullopt;
    Compilation compilation;
    lab::Run run{.end = {.reason = "the compiler " + status->describe()}};
    while (const auto chunk = reader.next()) {
        if (const auto message = format::to_lab_message(*chunk)) run.apply(*message);
        if (chunk->tag == format::image_tag) compilation.image = chunk->payload;
    }
    if (status->shell_code() == bad_input_status) throw InputError(run.end.reason);
    if (status->shell_code() != 0) throw GpuError(run.end.reason);
    compilation.kernels = std::move(run.kernels);
    if (!run.notes.empty()) compilation.log = run.notes.front();
    return compilation;
}

lab::Diagnosis find_gpus(const ShouldCancel& should_cancel) {
    return ask("gpus", should_cancel);
}

lab::Diagnosis diagnose() {
    return ask("doctor", nullptr);
}

}  // namespace pinscope::sweep
