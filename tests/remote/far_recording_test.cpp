#include "core/base/job_identity.hpp"
#include "tests/remote/remote_fixture.hpp"

namespace pinscope::test {
namespace {

using FarRecording = RemoteFixture;

TEST_F(FarRecording, EndsUpHereWithItsLinesOutputAndStatus) {
    const Finished result = record({subject, "upload", "exec", "print", "exit-7"});
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(result.out, "to out\n");
    EXPECT_THAT(result.err, AllOf(HasSubstr("to err"), HasSubstr("saved " + file)));
    const Json all = report();
    EXPECT_EQ(counts_in(all)["h2d pageable"], 6U);
    EXPECT_EQ(all["source"]["complete"], true);
    EXPECT_EQ(all["recording"]["exit_status"], 7);
    EXPECT_THAT(run_pinscope({"report", file, "--format", "csv"}).out, HasSubstr("// pageable"));
    expect_nothing_left();
}

TEST_F(FarRecording, IsCalibratedThereAndNamedByItsPattern) {
    const Finished result = run({"record", "-o", "%h-%p.pinscope", "--", subject, "upload", "exec"});
    ASSERT_EQ(result.status, 0) << result.err;
    const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(scratch.folder()), {});
    ASSERT_EQ(files.size(), 2U);
    file = files.front();
    EXPECT_THAT(files.front().filename().string(), testing::StartsWith(host_name()));
    EXPECT_EQ(report()["recording"]["calibrated"], true);
}

TEST_F(FarRecording, ArgumentsAndFoldersStayText) {
    const std::string odd = "a b'\"$(touch hit)`touch hit`;|&<>*?[a,b]!\\\n\xff größe";
    std::filesystem::create_directory(scratch / odd);
    const Finished result =
        record({"sh", "-c", R"(printf '<%s>' "$PWD" "$@")", "sh", odd, "", "~", "--host", "--"},
               {"--folder", scratch / odd});
    EXPECT_EQ(result.out, '<' + scratch / odd + "><" + odd + "><><~><--host><-->") << result.err;
    EXPECT_TRUE(std::filesystem::is_empty(scratch / odd));
    EXPECT_TRUE(std::filesystem::is_empty(server->home()));
}

TEST_F(FarRecording, RunsInTheFolderThatIsLikeTheCurrentOne) {
    Command asked = recording({"pwd"});
    EXPECT_EQ(Running(asked).finish().out, scratch.folder().string() + '\n');
    asked.folder = std::filesystem::path(server->scratch().write("near home/project/x", "")).parent_path();
    std::filesystem::create_directory(server->home() / "project");
    EXPECT_EQ(Running(asked).finish().out, (server->home() / "project").string() + '\n');
    EXPECT_EQ(record({"pwd"}, {"--folder", "~/project"}).out, (server->home() / "project").string() + '\n');
}

TEST_F(FarRecording, WhatCannotStartSaysWhyAndLeavesNoFile) {
    for (const auto& [result, cause] :
         {std::pair(record({"no-such-program"}), "on gpu, cannot start no-such-program"),
          {record({"true"}, {"--folder", "absent"}), "on gpu, there is no folder 'absent'"}}) {
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(FarRecording, StandardInputAndOutputCrossWhole) {
    std::string data;
    for (std::uint32_t state = 1; data.size() < (9_MiB).count; state = state * 1'664'525 + 1'013'904'223)
        data += static_cast<char>(state >> 24U);
    const File input = File::in_memory(data);
    Command asked = recording({"cat"});
    asked.descriptors[STDIN_FILENO] = input.descriptor();
    EXPECT_TRUE(Running(asked).finish().out == data);
}

TEST_F(FarRecording, AReaderThatLeavesEndsTheWriterAsItWouldHere) {
    Command asked = recording({"yes"});
    Pipe output = Pipe::open();
    asked.descriptors[STDOUT_FILENO] = output.writer.descriptor();
    Running running(asked);
    EXPECT_THAT(output.reader.read_some(), testing::StartsWith("y\n"));
    output = {};
    EXPECT_EQ(running.finish().status, 128 + SIGPIPE);
}

TEST_F(FarRecording, SignalsToTheWholeJobReachTheProgramAndSpareTheLink) {
    for (const auto& [signal, status] : {std::pair(SIGINT, 130), {SIGTERM, 42}}) {
        Running running(recording({subject, "upload", "rest", "wait"}));
        running.wait_for("ready");
        running.send(signal);
        const Finished result = running.finish();
        EXPECT_EQ(result.status, status);
        EXPECT_THAT(result.err, Not(HasSubstr("connection to")));
        EXPECT_EQ(counts_in(report())["h2d pageable"], 3U);
    }
}

TEST_F(FarRecording, ACaptureBySignalIsOrderedFromHere) {
    Running running(recording(
        {"sh", "-c",
         R"("$0" upload; echo first; until [ -e go ]; do sleep 0.05; done; sleep 0.5; "$0" upload)", subject},
        {"--capture", "signal"}));
    running.wait_for("first");
    running.send(SIGUSR1);
    running.wait_for("pinscope: recording");
    scratch.write("go", "");
    EXPECT_EQ(running.finish().status, 0);
    EXPECT_EQ(counts_in(report())["h2d pageable"], 3U);
}

TEST_F(FarRecording, IfTheLinkDropsWhatHadArrivedOpensAsIncomplete) {
    for (const int way : {SIGKILL, SIGSTOP}) {
        Command asked = recording({subject, "upload", "rest", "wait"});
        asked.environment["PINSCOPE_SSH_TIMEOUT"] = "3s";
        Running running(asked);
        running.wait_for("ready");
        await([&] { return contains(run_pinscope({"report", file, "--format", "csv"}).out, "// pageable"); });
        server->signal_connections(way);
        const Finished result = running.finish();
        EXPECT_EQ(result.status, 3);
        EXPECT_THAT(result.err,
                    AllOf(HasSubstr("saved " + file), HasSubstr("the connection to gpu was lost")));
        const Json all = report();
        EXPECT_EQ(all["source"]["complete"], false);
        EXPECT_THAT(all["notes"].dump(), HasSubstr("connection-lost"));
        EXPECT_EQ(counts_in(all)["h2d pageable"], 3U);
        server->signal_connections(SIGKILL);
        expect_nothing_left();
    }
}

TEST_F(FarRecording, OutlastsACtrlZ) {
    Command asked =
        recording({"sh", "-c", R"(echo ready; until [ -e go ]; do sleep 0.05; done; "$0" upload)", subject});
    asked.environment["PINSCOPE_SSH_TIMEOUT"] = "2s";
    Running running(asked);
    running.wait_for("ready");
    running.send(SIGSTOP);
    std::this_thread::sleep_for(2500ms);
    running.send(SIGCONT);
    scratch.write("go", "");
    EXPECT_EQ(running.finish().status, 0);
    EXPECT_EQ(report()["source"]["complete"], true);
}

}  // namespace
}  // namespace pinscope::test
