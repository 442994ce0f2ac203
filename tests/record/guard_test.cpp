#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <csignal>

#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

bool can_write_closed_pages() {
    void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int memory = open("/proc/self/mem", O_RDWR);
    const bool could = pwrite(memory, "x", 1, std::bit_cast<off_t>(page)) == 1;
    close(memory);
    munmap(page, 1);
    return could;
}

class GuardReads : public RecorderFixture {
protected:
    void SetUp() override {
        if (contains(PINSCOPE_SANITIZER_FLAG, "thread"))
            GTEST_SKIP() << "the thread sanitizer puts off signals";
        environment = fake_gpu("own-engine");
        // Its handler would turn the crashes that are wanted here into reports.
        environment["ASAN_OPTIONS"] = "handle_segv=0";
        if (!can_write_closed_pages())
            GTEST_SKIP() << "this kernel does not let /proc/self/mem stand in for a copy engine";
    }

    static Words guarded(std::string_view steps) {
        Words words{built("tests/bin/guarded_subject")};
        for (const auto step : split(steps, ' ')) words.emplace_back(step);
        return words;
    }

    Finished run(std::string_view steps, Words options = {}) const {
        options.insert(options.end(), {"-f", "--guard-reads"});
        return record(guarded(steps), options);
    }

    /// "summary, evidence, evidence" of each early read.
    [[nodiscard]] Words early_reads() const {
        Words all;
        for (const Json& finding : Json(report()["findings"])) {
            if (finding["id"] == "early-read") all.push_back(finding.dump());
        }
        return all;
    }

    Words early_reads_in(std::string_view steps, const Words& options = {}) const {
        const Finished result = run(steps, options);
        EXPECT_EQ(result.status, 0) << steps << result.err;
        return early_reads();
    }

    static std::string line(std::string_view mark) {
        return "guarded_subject.cpp:" + std::to_string(marked_line("tests/record/guarded_subject.cpp", mark));
    }
    [[nodiscard]] Words note_ids() const { return listed_ids(report()["notes"]); }
};

TEST_F(GuardReads, NamesTheDownloadAndTheReadAndTheProgramGoesOn) {
    EXPECT_THAT(early_reads_in("start download read read wait check"),
                ElementsAre(AllOf(HasSubstr("read the target of 1 download"),
                                  HasSubstr("read by " + line("reads")))));
    const Json finding = report()["findings"].at(0);
    EXPECT_EQ(finding["site"]["line"], marked_line("tests/record/guarded_subject.cpp", "downloads"));
    EXPECT_TRUE(finding["saving_ns"].is_null());
    EXPECT_EQ(report()["recording"]["guard_reads"], true);
    EXPECT_THAT(note_ids(), AllOf(Contains("guarded-reads"), Not(Contains("guard-not-preloaded"))));
    EXPECT_EQ(run_pinscope({"check", file}).status, 1);
}

TEST_F(GuardReads, IsNotEvaluatedWithoutTheFlagAndRefusedInALightRecording) {
    ASSERT_EQ(record(guarded("start download read")).status, 0);
    EXPECT_THAT(early_reads(), IsEmpty());
    EXPECT_THAT(report()["not_evaluated"].dump(), HasSubstr("--guard-reads"));
    EXPECT_EQ(run("start", {"--light"}).status, 2);
}

TEST_F(GuardReads, TellsAWriteFromAReadAndSeesEveryThread) {
    EXPECT_THAT(
        early_reads_in("start download write"),
        ElementsAre(AllOf(HasSubstr("wrote to the target"), HasSubstr("written by " + line("writes")))));
    EXPECT_THAT(early_reads_in("start download read-on-a-thread"), ElementsAre(HasSubstr(line("reads"))));
}

TEST_F(GuardReads, AcceptsEveryWaitThatCoversTheDownloadAndNoOther) {
    EXPECT_THAT(early_reads_in("start covering-waits"), IsEmpty());
    EXPECT_THAT(listed_ids(report()["not_evaluated"]), Not(Contains("early-read")));
    EXPECT_THAT(note_ids(), Not(Contains("not-guarded")));
    EXPECT_THAT(early_reads_in("start other-waits"), ElementsAre(HasSubstr("of 5 downloads")));
}

TEST_F(GuardReads, GivesWayToAHostCallbackAndSaysSo) {
    EXPECT_THAT(early_reads_in("start callback"), IsEmpty());
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("until a host callback"));
}

TEST_F(GuardReads, ANeighbourIsNoFaultAndHidesNone) {
    EXPECT_THAT(early_reads_in("start neighbours wait check"), IsEmpty());
    EXPECT_THAT(early_reads_in("start neighbours read"), ElementsAre(HasSubstr(line("reads"))));
}

TEST_F(GuardReads, TheGapsBetweenRowsAreNeighbours) {
    EXPECT_THAT(early_reads_in("start rows"), IsEmpty());
    EXPECT_THAT(early_reads_in("start rows read"), testing::SizeIs(1));
}

TEST_F(GuardReads, KeepsToTheLatestDownloadsAndSaysSo) {
    EXPECT_THAT(early_reads_in("start too-many read"), ElementsAre(HasSubstr("of 1 download")));
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("only the latest"));
}

TEST_F(GuardReads, LeavesABusyPageOpenAndSaysSo) {
    EXPECT_THAT(early_reads_in("start neighbours busy-neighbour wait check"), IsEmpty());
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("in constant use"));
}

TEST_F(GuardReads, ThreadsThatBlockSignalsMayUseNeighboursWhileGuardsComeAndGo) {
    EXPECT_THAT(early_reads_in("start many-threads"), IsEmpty());
}

TEST_F(GuardReads, SystemCallsWorkAndCountAsTouches) {
    EXPECT_THAT(early_reads_in("start neighbours neighbour-to-kernel wait check"), IsEmpty());
    EXPECT_THAT(early_reads_in("start neighbours neighbour-to-kernel read"),
                ElementsAre(HasSubstr(line("reads"))));
    EXPECT_THAT(early_reads_in("start neighbours target-to-kernel"),
                ElementsAre(HasSubstr(line("hands over"))));
}

TEST_F(GuardReads, TheTracersOwnReadsAreNoFaultsAndHideNone) {
    EXPECT_THAT(early_reads_in("start download-all upload-all upload-some wait", {"--deep"}), IsEmpty());
    EXPECT_THAT(early_reads_in("start download-all upload-all read", {"--deep"}), testing::SizeIs(1));
    EXPECT_THAT(early_reads_in("start download upload-some read"), testing::SizeIs(1));
}

TEST_F(GuardReads, GuardsOnlyTheWholePagesOfRegisteredMemory) {
    EXPECT_THAT(early_reads_in("start heap"), ElementsAre(HasSubstr("of 1 download")));
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("shares with other data"));
}

TEST_F(GuardReads, EndsWithItsMemoryAndItsStretchAndStaysInItsProcess) {
    EXPECT_THAT(early_reads_in("start release"), IsEmpty());
    EXPECT_THAT(early_reads_in("start profiler-start download profiler-stop wait check",
                               {"--capture", "profiler-api"}),
                IsEmpty());
    EXPECT_THAT(early_reads_in("start download fork wait check"), IsEmpty());
    EXPECT_THAT(early_reads_in("start download fork read"), testing::SizeIs(1));
}

TEST_F(GuardReads, TheProgramsHandlerGetsItsOwnFaultsAndNoneOfOurs) {
    for (const char* steps :
         {"handler start download read own-fault", "start download wait handler download read own-fault",
          "start download handler own-fault read"}) {
        const Finished result = run(steps);
        EXPECT_EQ(result.status, 0) << steps;
        EXPECT_EQ(result.out, "own fault\n") << steps;
        EXPECT_THAT(early_reads(), testing::SizeIs(1)) << steps;
    }
}

TEST_F(GuardReads, ACrashIsTheSameCrash) {
    for (const char* steps :
         {"start download own-fault", "start download wait close-pinned read", "start download raise-segv",
          "start download raise-trap", "handler start download wait close-pinned read",
          "start download handler wait download wait close-pinned read"}) {
        const Finished alone = Running({.arguments = guarded(steps), .environment = environment}).finish();
        const Finished recorded = run(steps);
        EXPECT_GT(alone.status, 128) << steps;
        EXPECT_EQ(recorded.status, alone.status) << steps;
        EXPECT_EQ(recorded.out, alone.out) << steps;
    }
}

TEST_F(GuardReads, WithoutThePreloadedLibraryHandlersStillChainAndItSaysSo) {
    const auto bare = [&](std::string_view steps) {
        Words words = guarded(steps);
        words.insert(words.begin(), {"env", "-u", "LD_PRELOAD"});
        return record(words, {"-f", "--guard-reads"});
    };
    EXPECT_EQ(bare("start download wait handler download read own-fault").out, "own fault\n");
    EXPECT_THAT(early_reads(), testing::SizeIs(1));
    EXPECT_THAT(note_ids(), Contains("guard-not-preloaded"));
    const Finished crashed = bare("start download wait handler download wait close-pinned read");
    EXPECT_EQ(crashed.status, 128 + SIGSEGV);
    EXPECT_EQ(crashed.out, "other fault\n");
}

constexpr std::string_view guarded_script = R"(import ctypes, faulthandler, sys
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
device, host, size = ctypes.create_string_buffer(64), ctypes.c_void_p(), ctypes.c_size_t(64)
cuda.cuMemHostAlloc(ctypes.byref(host), size, 0)
cuda.cuMemcpyDtoHAsync_v2(host, device, size, None)
faulthandler.enable()
ctypes.string_at(host, 8)
if sys.argv[1:]:
    ctypes.string_at(8, 8)
)";

TEST_F(GuardReads, NamesAPythonLineAndLeavesFaulthandlerItsCrashes) {
    SKIP_IF(why_not_a_plain_build());
    const std::string path = scratch.write("inbox.py", guarded_script);
    const Finished read = record({"python3", path}, {"--guard-reads"});
    EXPECT_EQ(read.status, 0);
    EXPECT_THAT(read.err, Not(HasSubstr("Fatal Python error")));
    EXPECT_THAT(early_reads(), ElementsAre(HasSubstr("read by inbox.py:8")));
    const Finished crashed = record({"python3", path, "crash"}, {"-f", "--guard-reads"});
    EXPECT_EQ(crashed.status, 128 + SIGSEGV);
    EXPECT_THAT(crashed.err,
                AllOf(HasSubstr("Fatal Python error: Segmentation fault"), HasSubstr("line 10")));
}

}  // namespace
}  // namespace pinscope::test
