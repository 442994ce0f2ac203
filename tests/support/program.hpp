#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "core/base/child_process.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {

using Json = nlohmann::json;
using Environment = std::map<std::string, std::string>;

/// A file in the build tree, which may have been moved to another machine.
std::string built(std::string_view path);

/// Selects the fake driver, with the given quirks.
Environment fake_gpu(const std::string& quirks = "");

/// Empty if this build can measure, or if this machine has a usable GPU.
std::string why_no_measuring();
std::string why_no_gpu();

/// For tests of what a plain build loads, or that load it into Python.
inline std::string why_not_a_plain_build() {
    return std::string_view(PINSCOPE_SANITIZER_FLAG).empty()
               ? ""
               : "a sanitizer's runtime must be in the program from its start";
}

#define SKIP_IF(reason) \
    if (const std::string why = (reason); !why.empty()) GTEST_SKIP() << why

struct Finished {
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// A program whose output is kept.
class Running {
public:
    explicit Running(Command command);

    /// Returns when standard output or error holds `text`. Throws if the program ends first.
    void wait_for(std::string_view text);
    void send(int signal) const { child_.send(signal); }
    [[nodiscard]] pid_t pid() const { return child_.pid(); }
    Finished finish();

private:
    Command redirected(Command command) const;

    Scratch scratch_;
    File out_ = File::create(scratch_ / "out");
    File err_ = File::create(scratch_ / "err");
    ChildProcess child_;
};

Command pinscope_command(std::vector<std::string> arguments, Environment environment = {});
Finished run_pinscope(std::vector<std::string> arguments, Environment environment = {});

}  // namespace pinscope::test
