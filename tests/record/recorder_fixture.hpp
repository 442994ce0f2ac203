#pragma once

#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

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

    Scratch scratch;
    std::string file = scratch / "run.pinscope";
    Environment environment = fake_gpu();
};

}  // namespace pinscope::test
