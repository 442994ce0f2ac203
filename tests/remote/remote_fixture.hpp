#pragma once

#include <thread>

#include "core/base/text.hpp"
#include "tests/support/marks.hpp"
#include "tests/support/ssh_server.hpp"

namespace pinscope::test {

/// The far side has the fake driver, and this one has none.
class RemoteFixture : public testing::Test {
protected:
    using Words = std::vector<std::string>;

    void SetUp() override { SKIP_IF(why_no_ssh()); }

    /// Tests share one cache, so that pinscope is copied only once.
    void serve(const std::string& quirks = "", const std::string& cache = built("tests/far-cache")) {
        Environment far = fake_gpu(quirks);
        far.insert({{"XDG_CACHE_HOME", cache}, {"FAR_SIDE", scratch.folder()}});
        environment = server.emplace(far).client_environment();
    }

    [[nodiscard]] Command command(Words words, const std::string& host = "gpu") {
        if (!server) serve();
        words.insert(words.begin() + 1, {"--host", host});
        Command made = pinscope_command(std::move(words), environment);
        made.folder = scratch.folder();
        made.descriptors[STDIN_FILENO] = no_input.descriptor();
        made.own_process_group = true;
        return made;
    }
    Finished run(Words words, const std::string& host = "gpu") {
        return Running(command(std::move(words), host)).finish();
    }

    [[nodiscard]] Command recording(const Words& program, Words options = {}) {
        options.insert(options.begin(), {"record", "--no-calibrate", "-f", "-o", file});
        options.emplace_back("--");
        options.insert(options.end(), program.begin(), program.end());
        return command(options);
    }
    Finished record(const Words& program, const Words& options = {}) {
        return Running(recording(program, options)).finish();
    }

    [[nodiscard]] Json report() const { return run_pinscope({"report", file, "--format", "json"}).json(); }

    /// A script on the far side's disk.
    std::string script(const std::string& name, const std::string& text) const {
        const std::string path = scratch.write(name, "#!/bin/sh\n" + text + '\n');
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
        return path;
    }

    [[nodiscard]] Words far_processes() const {
        return processes_with("FAR_SIDE=" + scratch.folder().string());
    }
    static void await(const auto& is_so) {
        for (int look = 0; look < 3000 && !is_so(); ++look) std::this_thread::sleep_for(10ms);
    }
    void expect_nothing_left() const {
        await([&] { return far_processes().empty(); });
        EXPECT_THAT(far_processes(), IsEmpty());
    }

    Scratch scratch;
    std::string file = scratch / "run.pinscope";
    std::string subject = built("tests/bin/subject");
    File no_input = File::open("/dev/null");
    std::optional<SshServer> server;
    Environment environment;
};

}  // namespace pinscope::test
