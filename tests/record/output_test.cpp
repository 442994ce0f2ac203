#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

class Output : public RecorderFixture {
protected:
    static std::ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

    [[nodiscard]] Json report_of_all(const std::string& pattern) const {
        return shell("\"$P\" report --format json " + pattern).json();
    }
};

TEST_F(Output, ASecondWriterIsRefusedWithOrWithoutForce) {
    Running first(command({"-o", file}, subject({"upload", "wait"})));
    first.wait_for("ready");
    for (const Words& second :
         {Words{"record", "-fo", file, "--", "echo", "ran"}, Words{"record", "-o", file, "--", "echo", "ran"},
          Words{"lab", "--recorded", "-fo", file}}) {
        const Finished refused = run_pinscope(second);
        EXPECT_EQ(refused.status, 2);
        EXPECT_EQ(refused.out, "");
        EXPECT_THAT(refused.err, HasSubstr("being written by another"));
    }
    first.send(SIGTERM);
    first.finish();
    EXPECT_EQ(report()["recording"]["exit_status"], 42);
}

TEST_F(Output, OfWritersThatStartTogetherExactlyOneWins) {
    const Finished result = shell(R"(for round in 1 2 3 4 5 6 7 8; do rm -f run.pinscope
        for n in 1 2 3; do R -q -o run.pinscope -- "$S" upload 2>&1 & done | grep -c saved
        "$P" report run.pinscope | grep -c '^ *3 copies'; done | sort -u)");
    EXPECT_EQ(result.out, "1\n");
}

TEST_F(Output, RecordersWithNoNameEachGetAFile) {
    shell(R"(for n in 1 2 3 4 5 6; do R -q -- "$S" upload & done; wait)");
    EXPECT_EQ(counts_in(report_of_all("*.pinscope"))["h2d pageable"], 18U);
}

TEST_F(Output, ForceReplacesNeitherCodeNorAnInputNorATrace) {
    const std::map<std::string, std::string> precious{
        {"train.py", "print(1)\n"}, {"job", "#!/bin/sh\n"},
        {"bare", "echo\n"},         {"in-script.txt", "x\n"},
        {"data.csv", "1,2\n"},      {"settings.cfg", "a: 1\n"},
        {"piped.txt", "x\n"},       {"rank0.json", R"({"traceEvents": []})"}};
    std::filesystem::create_symlink("train.py", scratch / "link");
    for (const auto& [name, content] : precious) scratch.write(name, content);
    std::filesystem::permissions(scratch / "bare", std::filesystem::perms::owner_all);
    for (const std::string name : {"train.py", "link", "job", "bare", "in-script.txt", "./data.csv",
                                   "settings.cfg", "piped.txt", "rank0.json"}) {
        const Finished refused = shell(
            "R -fo " + name + " -- echo data.csv 'cat <in-script.txt' --config=settings.cfg < piped.txt");
        EXPECT_EQ(refused.status, 2) << name;
        EXPECT_THAT(refused.err, HasSubstr("overwrite")) << name;
    }
    for (const auto& [name, content] : precious) EXPECT_EQ(read_file(scratch / name), content);
}

TEST_F(Output, NeverSharesAFileWithAStandardStream) {
    EXPECT_THAT(shell("R -o - -- true").err, HasSubstr("standard output"));
    EXPECT_THAT(shell(R"("$P" lab --recorded -o -)").err, HasSubstr("standard output"));
    EXPECT_FALSE(std::filesystem::exists(scratch / "-"));
    EXPECT_EQ(shell("R -o run.pinscope -- echo hello > run.pinscope").status, 2);

    shell(R"(R -fo run.pinscope -- "$S" upload <&- >&- 2>&-; "$P" lab --recorded -o lab.pinscope 2>&-)");
    EXPECT_EQ(uploads(), 3U);
    EXPECT_EQ(run_pinscope({"report", scratch / "lab.pinscope"}).status, 0);
    EXPECT_EQ(shell(R"("$P" report run.pinscope >&-)").status, 2);
    EXPECT_EQ(shell("R -fo run.pinscope -- " + shell_quoted(built("tests/bin/rare_subject")) +
                    " print-to-closed >&-")
                  .status,
              0);
}

TEST_F(Output, SavedIsNotSaidOfAFileThatFailed) {
    const Finished result = shell(R"(ulimit -f 8; R -q -o run.pinscope -- "$S" many)");
    EXPECT_THAT(result.err, AllOf(HasSubstr("too large"), Not(HasSubstr("saved"))));
    EXPECT_EQ(lines_in(result.err), 1) << result.err;
}

TEST_F(Output, NorOfOneThatTheProgramOverwrote) {
    const Finished result =
        shell(R"(R -q -o run.pinscope -- sh -c 'sleep 0.3; echo mine > run.pinscope; "$S" upload')");
    EXPECT_THAT(result.err, AllOf(HasSubstr("has changed it"), Not(HasSubstr("saved"))));
    EXPECT_EQ(read_file(file), "mine\n");
}

TEST_F(Output, AFileThatIsRemovedOrMovedIsStillSaved) {
    environment["TMPDIR"] = scratch / "spare";
    const auto copies_after = [&](const std::string& change, const std::string& place) {
        const Finished result = shell(R"(rm -rf out; mkdir -p out spare; R -q -o out/r.pinscope -- sh -c ')" +
                                      change + R"(; "$S" upload')");
        EXPECT_THAT(result.err, AllOf(HasSubstr("saved"), HasSubstr(place)));
        return counts_in(report_of_all(place + "*r.pinscope"))["h2d pageable"];
    };
    EXPECT_EQ(copies_after("rm -r out; mkdir out", "out/"), 3U);
    EXPECT_EQ(copies_after("mv out moved", "moved/"), 3U);
    EXPECT_EQ(copies_after("rm -r out", "spare/"), 3U);
}

TEST_F(Output, AFolderThatVanishesGivesOneMessageAndMarksTheOtherFiles) {
    const Finished none = shell(
        R"(mkdir d; R -q -o 'd/%p.pinscope' -- sh -c 'rmdir d; for n in 1 2 3 4 5; do "$S" upload; done')");
    EXPECT_EQ(lines_in(none.err), 1) << none.err;
    EXPECT_THAT(none.err, HasSubstr("No such file"));

    shell(R"(mkdir r0; R -q -o 'r%r/run.pinscope' -- sh -c 'RANK=0 "$S" upload; RANK=1 "$S" upload')");
    EXPECT_EQ(report_of_all("r0/run.pinscope")["source"]["complete"], false);
}

TEST_F(Output, MoreProcessesThanDescriptorsAreAllSavedInOneMessage) {
    for (const std::string start : {";", "rest &"}) {
        const Finished result = shell(
            R"(rm -rf d; mkdir d; (ulimit -n 32; R -q -o 'd/%p.pinscope' -- sh -c 'for n in $(seq 40); do "$S" upload )" +
            start + " done; wait')");
        EXPECT_THAT(result.err, HasSubstr("saved 40 files"));
        EXPECT_EQ(lines_in(result.err), 1) << result.err;
        const Json merged = report_of_all("d/*");
        EXPECT_EQ(counts_in(merged)["h2d pageable"], 120U);
        EXPECT_EQ(merged["source"]["complete"], true);
        EXPECT_THAT(merged["notes"].dump(), Not(HasSubstr("different runs")));
    }
}

TEST_F(Output, AChildThatOutlivesItsParentIsRecordedOrNamed) {
    shell(R"(R -q -o run.pinscope -- sh -c '(sleep 0.5; "$S" upload) &')");
    EXPECT_EQ(uploads(), 3U);
    EXPECT_EQ(report()["source"]["complete"], true);

    const Finished left =
        shell(R"(R -q -fo run.pinscope -- sh -c '"$S" upload; sleep 60 & echo $! > pid'; kill $(cat pid))");
    EXPECT_THAT(left.err, AllOf(HasSubstr("outlived"), HasSubstr("sleep")));
    EXPECT_EQ(report()["source"]["complete"], false);
}

TEST_F(Output, APipeThatTakesNothingHoldsUpNeitherASignalNorTheEnd) {
    const std::string path = scratch / "pipe";
    mkfifo(path.c_str(), 0600);
    const File full(open(path.c_str(), O_RDWR | O_CLOEXEC), path);
    full.write(std::string(static_cast<std::size_t>(fcntl(full.descriptor(), F_GETPIPE_SZ)), 'x'));
    Running recorder(command({"-o", path}, subject({"upload", "wait"})));
    recorder.wait_for("ready");
    recorder.send(SIGTERM);
    const Finished result = recorder.finish();
    EXPECT_EQ(result.status, 42);
    EXPECT_THAT(result.err, AllOf(HasSubstr("takes nothing"), Not(HasSubstr("saved"))));
}

TEST_F(Output, FilesLeftFromAnEarlierRunAreWarnedOf) {
    const auto notes_after = [&](const std::string& ranks) {
        shell("R -q -fo 'run-%r.pinscope' -- sh -c 'for r in " + ranks +
              R"(; do RANK=$r "$S" upload; done')");
        return report_of_all("run-*.pinscope")["notes"].dump();
    };
    EXPECT_THAT(notes_after("0 1 2 3"), Not(HasSubstr("different runs")));
    EXPECT_THAT(notes_after("0 1"), HasSubstr("2 different runs"));
}

}  // namespace
}  // namespace pinscope::test
