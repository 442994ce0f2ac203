#include "core/remote/shipment.hpp"
#include "tests/remote/remote_fixture.hpp"

namespace pinscope::test {
namespace {

namespace fs = std::filesystem;
using Connecting = RemoteFixture;

TEST_F(Connecting, CopiesPinscopeOnceAndAgainIfPartsAreGone) {
    const fs::path builds = scratch / "it's a cache/pinscope/builds";
    serve("", scratch / "it's a cache");
    for (const char* name : {"0.1.0-old", "0.1.0-recent"}) fs::create_directories(builds / name);
    fs::last_write_time(builds / "0.1.0-old", fs::file_time_type::clock::now() - std::chrono::days(40));
    const Finished first = run({"doctor"});
    EXPECT_EQ(first.status, 0) << first.out << first.err;
    EXPECT_THAT(first.err, HasSubstr("copying pinscope"));
    EXPECT_THAT(first.out, AllOf(HasSubstr("runs on gpu"), HasSubstr("gpu can measure")));
    EXPECT_EQ(std::vector<fs::path>(fs::directory_iterator(builds), {}).size(), 2U);
    EXPECT_TRUE(fs::exists(builds / "0.1.0-recent"));

    const fs::path copy = builds / remote::Shipment().name();
    const std::string loaded = output_of({.arguments = {"ldd", copy / "bin/pinscope"}});
    for (const auto line : split(trim(loaded), '\n'))
        EXPECT_THAT(std::string(line), testing::AnyOf(HasSubstr(copy.string()),
                                                      testing::ContainsRegex("vdso|ld-linux|lib[cm]\\.so")));

    EXPECT_EQ(run({"doctor"}).err, "");
    fs::remove(copy / "libexec/pinscope/pinscope-measure");
    EXPECT_EQ(run({"doctor", "--format", "json"}).json()["gpus"].size(), 1U);
}

TEST_F(Connecting, FollowsTheUsersSettingsButOpensNoPortAndNoTerminal) {
    for (const char* host : {"jumped", "busy"}) {
        const Finished result = run({"doctor"}, host);
        EXPECT_EQ(result.status, 0) << result.out << result.err;
    }
}

TEST_F(Connecting, AnUnknownHostKeyIsRefusedAndNotStored) {
    Command asked = command({"lab"}, "stranger");
    asked.own_process_group = false;
    asked.before_exec = [] { setsid(); };
    const Finished result = Running(asked).finish();
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("cannot reach stranger: Host key verification failed"));
    EXPECT_THAT(read_file(server->scratch() / "known_hosts"), Not(HasSubstr("unknown")));
}

TEST_F(Connecting, SshMayAskOnTheTerminalAndCtrlCThenReachesTheFarProgram) {
    constexpr std::string_view at_a_terminal = R"(import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
seen = b""
for prompt, keys in ((b"continue connecting", b"yes\n"), (b"name?", b"Ada\n"), (b"hello Ada", b"\x03"), (b"saved", b"")):
    while prompt not in seen:
        seen += os.read(terminal, 4096)
    os.write(terminal, keys)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
)";
    Command asked = command(
        {"record", "--",
         script("ask",
                "trap 'exit 42' INT; echo name?; read name; echo hello $name; while sleep 0.1; do :; done")},
        "stranger");
    asked.arguments.insert(asked.arguments.begin(), {"python3", "-c", std::string(at_a_terminal)});
    const Finished result = Running(asked).finish();
    EXPECT_EQ(result.status, 42) << result.err;
}

TEST_F(Connecting, ABannerAndAChattyProfileDoNoHarm) {
    serve();
    server->scratch().write("banner", "Authorised users only\n");
    server->scratch().write("far home/.bashrc",
                            "echo Welcome; printf 'no newline \\377'; echo loading >&2\n(for n in $(seq 60); "
                            "do echo chatter $n; sleep 0.02; done) &\n");
    const Finished result = record({subject, "upload", "rest", "print"}, {"-q"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, "to out\n");
    EXPECT_THAT(result.err, HasSubstr("gpu: Authorised users only"));
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST_F(Connecting, AMachineThatCannotRunThisBuildSaysWhy) {
    serve();
    server->scratch().write("far home/.bashrc", "PATH=" + shell_quoted(scratch / "bin") + ":$PATH\n");
    const std::vector<std::tuple<const char*, const char*, const char*>> cases{
        {"uname", "echo Linux ppc64le", "gpu is Linux on ppc64le"},
        {"getconf", "echo glibc 2.9", "gpu has glibc 2.9, and this pinscope needs 2."},
        {"getconf", "exit 1", "has no glibc"}};
    for (const auto& [program, answer, cause] : cases) {
        const std::string path = script(std::string("bin/") + program, answer);
        const Finished result = run({"lab"});
        EXPECT_EQ(result.status, 3);
        EXPECT_THAT(result.err, HasSubstr(cause));
        fs::remove(path);
    }
}

TEST_F(Connecting, ACacheThatCannotBeWrittenSaysWhyAndRunsNothing) {
    serve("", scratch.write("a file", ""));
    EXPECT_THAT(run({"lab"}).err,
                AllOf(HasSubstr("cannot put pinscope in its cache on gpu"), HasSubstr("Not a directory")));
    serve("", scratch / "cache");
    server->scratch().write("far home/.bashrc", "PATH=" + shell_quoted(scratch / "bin") + ":$PATH\n");
    script("bin/tar", "echo 'Disk quota exceeded' >&2; exit 2");
    EXPECT_THAT(run({"lab"}).err, AllOf(HasSubstr("Disk quota exceeded"), Not(HasSubstr("not found"))));
    EXPECT_TRUE(fs::is_empty(scratch / "cache/pinscope/builds"));
}

TEST_F(Connecting, ViaGoesInFrontAndMayHoldOutputBackUntilALineEnds) {
    const std::string launcher = script(
        "my srun",
        R"sh(echo "job queued" >&2; echo prolog; export JOB="$1"; shift; "$@" | LC_ALL=C sed -u '')sh");
    const Finished result = record({"sh", "-c", R"(echo "$JOB"; "$0" upload)", subject},
                                   {"--via", shell_quoted(launcher) + " '$(id) x'"});
    EXPECT_EQ(result.out, "$(id) x\n") << result.err;
    EXPECT_THAT(result.err, HasSubstr("gpu: job queued"));
    EXPECT_EQ(counts_in(report())["h2d pageable"], 3U);
}

TEST_F(Connecting, AViaThatFailsOrStartsTwoTasksSaysSo) {
    EXPECT_THAT(
        run({"lab", "--via", "no-such-launcher -G1"}).err,
        AllOf(HasSubstr("did not start on gpu under `no-such-launcher -G1`"), HasSubstr("not found")));
    const std::string twice = script("twice", R"(sleep 0.5 | "$@"; exec "$@")");
    EXPECT_THAT(run({"doctor", "--via", shell_quoted(twice)}).out, HasSubstr("starts several"));
    expect_nothing_left();
}

TEST_F(Connecting, CtrlCEndsTheWaitInAQueue) {
    Running waiting(command({"lab", "--via", "sh -c 'echo queued >&2; sleep 600; true'"}));
    waiting.wait_for("queued");
    waiting.send(SIGINT);
    EXPECT_EQ(waiting.finish().status, 130);
    expect_nothing_left();
}

TEST_F(Connecting, BadUsageIsRefusedBeforeAnyLogin) {
    EXPECT_THAT(run_pinscope({"doctor", "--host=-oProxyCommand=x"}).out, HasSubstr("is no host"));
    for (const Words& words : {Words{"lab", "--via", "srun"},
                               {"lab", "--host", ""},
                               {"record", "--folder", "x", "--", "true"},
                               {"lab", "--host", "gpu", "--recorded"}}) {
        const Finished result = run_pinscope(words);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("--host"));
    }
}

}  // namespace
}  // namespace pinscope::test
