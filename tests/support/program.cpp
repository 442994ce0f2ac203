#include "tests/support/program.hpp"

#include <unistd.h>

#include <thread>

#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"
#include "core/lab/client/measuring_process.hpp"

namespace pinscope::test {

std::string built(std::string_view path) {
    return (data_path("../..") / path).lexically_normal();
}

Environment fake_gpu(const std::string& quirks) {
    const char* inherited = std::getenv("LD_LIBRARY_PATH");
    return {{"LD_LIBRARY_PATH", built("tests/fake-driver") + (inherited ? std::string(":") + inherited : "")},
            {"PINSCOPE_CUPTI", built("tests/fake-driver/libcuda.so.1")},
            {"FAKE_CUDA", quirks}};
}

std::string why_no_measuring() {
    return std::filesystem::exists(helper_path("pinscope-measure")) ? "" : "this build has no CUDA toolkit";
}

std::string why_no_gpu() {
    static const auto found = sweep::find_gpus();
    return found.first_failure() ? "this test needs a GPU: " + found.first_failure()->text : "";
}

Running::Running(Command command) : child_(redirected(std::move(command))) {}

Command Running::redirected(Command command) const {
    command.descriptors.try_emplace(STDOUT_FILENO, out_.descriptor());
    command.descriptors.try_emplace(STDERR_FILENO, err_.descriptor());
    return command;
}

void Running::wait_for(std::string_view text) {
    while (true) {
        const bool has_ended = child_.poll().has_value();
        const std::string said = read_file(scratch_ / "out") + read_file(scratch_ / "err");
        if (contains(said, text)) return;
        if (has_ended) throw Error("the program ended without saying '" + std::string(text) + "': " + said);
        std::this_thread::sleep_for(5ms);
    }
}

Finished Running::finish() {
    const int status = child_.wait().shell_code();
    return {.status = status, .out = read_file(scratch_ / "out"), .err = read_file(scratch_ / "err")};
}

Command pinscope_command(std::vector<std::string> arguments, Environment environment) {
    arguments.insert(arguments.begin(), built("bin/pinscope"));
    return {.arguments = std::move(arguments), .environment = std::move(environment)};
}

Finished run_pinscope(std::vector<std::string> arguments, Environment environment) {
    return Running(pinscope_command(std::move(arguments), std::move(environment))).finish();
}

}  // namespace pinscope::test
