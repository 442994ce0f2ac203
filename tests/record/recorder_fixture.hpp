#pragma once

#include "core/base/text.hpp"
#include "tests/support/marks.hpp"

namespace pinscope::test {

/// Records programs on the fake driver, in a folder of its own.
class RecorderFixture : public testing::Test {
protected:
    using Words = std::vector<std::string>;

    [[nodiscard]] Command command(Words options, const Words& program) const {
        options.insert(options.begin(), {"record", "--no-calibrate"});
        options.emplace_back("--");
        options.insert(options.end(), program.begin(), program.end());
        Command made = pinscope_command(options, environment);
        made.folder = scratch.folder();
        return made;
    }

    Finished record(const Words& program, Words options = {}) const {
        options.insert(options.end(), {"-o", file});
        return Running(command(options, program)).finish();
    }

    [[nodiscard]] Json report() const { return run_pinscope({"report", file, "--format", "json"}).json(); }

    static Words subject(Words steps) {
        steps.insert(steps.begin(), built("tests/bin/subject"));
        return steps;
    }

    static Words timed(const std::string& step) { return {built("tests/bin/timed_subject"), step}; }
    static int timed_line(std::string_view mark) {
        return marked_line("tests/record/timed_subject.cpp", mark);
    }

    [[nodiscard]] std::uint64_t uploads() const { return counts_in(report())["h2d pageable"]; }

    /// In its folder, with $P for pinscope, R for `pinscope record` and $S for the subject.
    [[nodiscard]] Command shell_command(const std::string& script) const {
        Environment variables = environment;
        variables.insert({{"P", built("bin/pinscope")}, {"S", built("tests/bin/subject")}});
        return {.arguments = {"bash", "-c", R"(R() { "$P" record --no-calibrate "$@"; }; )" + script},
                .environment = variables,
                .folder = scratch.folder()};
    }
    Finished shell(const std::string& script) const { return Running(shell_command(script)).finish(); }

    Scratch scratch;
    std::string file = scratch / "run.pinscope";
    Environment environment = fake_gpu();
};

}  // namespace pinscope::test
