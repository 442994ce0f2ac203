#include "core/analysis/boost_thresholds.hpp"
#include "core/base/host_system.hpp"
#include "core/boost/engine/referee.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

lab::Run calibration_with(const std::map<Bytes, Nanos>& staged_uploads) {
    lab::Run run{.end = {.outcome = lab::Outcome::complete}};
    for (const auto& [size, time] : staged_uploads) {
        const Nanos pageable = 100us * (size.count >> 20U);
        for (const char* kernel : {"upload", "download"}) {
            const auto add = [&](lab::Mode mode, Nanos taken) {
                run.points.push_back({.asked = {kernel, mode, {}, size},
                                      .payload = size,
                                      .pass = lab::summarise(std::vector{taken})});
            };
            add(lab::Mode::pageable, pageable);
            add(lab::Mode::staged, kernel == std::string_view("upload") ? time : pageable);
        }
    }
    return run;
}

class Boost : public RecorderFixture {
protected:
    void SetUp() override { with_quirks("slow-link"); }

    void with_quirks(const std::string& quirks) {
        environment = fake_gpu(quirks);
        environment["XDG_CACHE_HOME"] = scratch / "cache";
    }

    /// With a number of threads, so that it takes copies over on a machine with one core too.
    static Words boosted(const Words& steps, const Words& options = {"--threads", "2"}) {
        Words words{built("bin/pinscope"), "boost"};
        words.insert(words.end(), options.begin(), options.end());
        words.insert(words.end(), {"--", built("tests/bin/boost_subject")});
        words.insert(words.end(), steps.begin(), steps.end());
        return words;
    }

    [[nodiscard]] Finished run(const Words& words) const {
        return Running({.arguments = words, .environment = environment}).finish();
    }

    /// Its closing line, from a run that must go well.
    [[nodiscard]] std::string line_of(const Words& words) const {
        const Finished result = run(words);
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
        return result.err;
    }

    static std::string why_one_core() {
        return allowed_cores().size() < 2 ? "this test needs two cores" : "";
    }
};

TEST_F(Boost, TakesOverHoweverTheProgramFindsTheCall) {
    EXPECT_THAT(line_of(boosted({"upload", "dlsym", "runtime", "unknown-version", "next"})),
                HasSubstr("boost took over 3 copies, 15 MiB (3 up, 0 down)"));
}

TEST_F(Boost, OddSizesFromSeveralThreadsArriveWhole) {
    EXPECT_THAT(line_of(boosted({"round-trips", "threads"}, {"--threads", "2", "--min-size", "1M"})),
                HasSubstr("(20 up, 20 down)"));
}

TEST_F(Boost, ReadsTheSourceAfterTheStreamsEarlierWork) {
    EXPECT_THAT(line_of(boosted({"order", "per-thread"})), HasSubstr("took over 3 copies"));
}

TEST_F(Boost, LeavesWhatItCannotProveSafeAndSaysWhy) {
    EXPECT_EQ(line_of(boosted({"awkward"}, {"--min-size", "1M"})),
              "pinscope: boost took over no copies; it left to the driver 1 asynchronous, of 2 MiB or less, "
              "1 during a graph's capture, 3 of partly "
              "registered memory and 1 that it could not prove safe\n");
    EXPECT_EQ(line_of(boosted({"pinned"})),
              "pinscope: boost took over no copies: it saw no pageable copy of 4 MiB or more (it does not "
              "see 2D, 3D or batched ones), and 1 was pinned already\n");
    EXPECT_THAT(line_of({built("bin/pinscope"), "boost", "--", "env", "-u", "LD_PRELOAD",
                         built("tests/bin/boost_subject"), "upload"}),
                HasSubstr("saw no use of CUDA"));
    with_quirks("cannot-register");
    EXPECT_THAT(line_of(boosted({"upload", "upload"})), HasSubstr("2 for want of locked memory"));
    with_quirks("pieces-fail");
    EXPECT_THAT(line_of(boosted({"round-trips"}, {"--threads", "2", "--min-size", "1M"})),
                HasSubstr("10 after a driver call failed"));
}

TEST_F(Boost, LockedMemoryGrowsWithUseAndStaysWithinItsLimit) {
    SKIP_IF(why_one_core());
    const Words many(20, "upload");
    EXPECT_THAT(line_of(boosted({"upload"})), HasSubstr(" 4 MiB locked"));
    EXPECT_THAT(line_of(boosted(many)), HasSubstr(" 8 MiB locked"));
    EXPECT_THAT(line_of(boosted(many, {"--threads", "1"})), HasSubstr(" 4 MiB locked"));
    EXPECT_THAT(line_of(boosted(many, {"--threads", "2", "--max-locked", "7M"})), HasSubstr(" 4 MiB locked"));
}

TEST_F(Boost, SurvivesAResetAForkAndAnExitFromAnotherThread) {
    // A real reset frees its context's events, and the fake's does not.
    environment["ASAN_OPTIONS"] = "detect_leaks=0";
    EXPECT_THAT(line_of(boosted({"upload", "reset", "upload", "reset", "upload", "fork", "upload"},
                                {"--threads", "2", "--max-locked", "4M"})),
                AllOf(HasSubstr("took over 4 copies"), Not(HasSubstr("left"))));
    EXPECT_EQ(run(boosted({"upload", "exit"})).status, 7);
}

TEST_F(Boost, HelpersSleepWhenIdleAndKeepToTheirShareOfTheCores) {
    SKIP_IF(why_one_core());
    EXPECT_EQ(run(boosted({"upload", "helpers"})).out, "helpers [S]\n");
    Words confined = boosted({"upload", "helpers"}, {});
    confined.insert(confined.begin(), {"taskset", "-c", std::to_string(allowed_cores().front())});
    const Finished alone = run(confined);
    EXPECT_EQ(alone.out, "helpers []\n");
    EXPECT_THAT(alone.err, HasSubstr("1 for want of a second core"));
    environment["LOCAL_WORLD_SIZE"] = std::to_string(sysconf(_SC_NPROCESSORS_ONLN));
    EXPECT_THAT(line_of(boosted({"upload"}, {})), HasSubstr("1 for want of a second core"));
}

TEST_F(Boost, WithNoIdleCoreItStartsOnlyForALongCopy) {
    SKIP_IF(HostSystem().cpu_quota().value_or(2) < 2 ? "this test needs two cores' time" : why_one_core());
    const Finished brief = run(boosted({"crowd", "upload", "upload", "helpers"}, {}));
    EXPECT_EQ(brief.out, "helpers []\n");
    EXPECT_THAT(brief.err, HasSubstr("no copies; it left to the driver 2 because cores were few or busy"));
    EXPECT_THAT(line_of(boosted({"crowd", "huge", "upload"}, {})), HasSubstr("took over 2 copies"));
    // The 103rd of 5 MiB takes their sum past 512 MiB.
    Words many(105, "upload");
    many.front() = "crowd";
    EXPECT_THAT(line_of(boosted(many, {})),
                AllOf(HasSubstr("took over 1 copy"), HasSubstr("driver 103 because")));
}

TEST_F(Boost, CountsChildrenEvenIfTheyAreKilledAndPassesTheStatusOn) {
    environment["B"] = built("tests/bin/boost_subject");
    const Finished result = shell(
        R"(echo in | "$P" boost --threads 1 -- sh -c '"$B" upload; "$B" upload; cat; kill -TERM $$'; echo $?)");
    EXPECT_EQ(result.out, "in\n143\n");
    EXPECT_THAT(result.err, HasSubstr("took over 2 copies"));
    const Finished quiet = shell(R"("$P" boost -q sh -c 'exit 5')");
    EXPECT_EQ(std::pair(quiet.status, quiet.err), std::pair(5, std::string()));
}

TEST_F(Boost, AProgramFindsNoDriverInIt) {
    const Finished result =
        run_pinscope({"boost", "--", "python3", "-c",
                      "import ctypes; print(hasattr(ctypes.CDLL(None), 'cuMemcpyHtoD_v2'))"});
    EXPECT_EQ(result.out, "False\n") << result.err;
}

TEST_F(Boost, WorksFromAFolderThatTheLoaderCannotName) {
    environment["B"] = built("tests/bin/boost_subject");
    EXPECT_THAT(shell(R"(mkdir -p bin share/pinscope libexec/pinscope; cp "$P" bin
                         cp "${P%/*}"/../libexec/pinscope/{libpinscope-boost*,signal-witness} libexec/pinscope
                         bin/pinscope boost --threads 1 -- "$B" upload)")
                    .err,
                testing::StartsWith("pinscope: boost took over 1 copy"));
}

TEST_F(Boost, StartsWhereThisMachinesCalibrationSays) {
    with_quirks("");
    ASSERT_EQ(run_pinscope({"calibrate"}, environment).status, 0);
    const auto kept = std::filesystem::directory_iterator(scratch / "cache/pinscope")->path();
    replace_file(kept, format::serialise(calibration_with({{1_MiB, 10us}, {16_MiB, 160us}})));
    environment["B"] = built("tests/bin/boost_subject");
    // The launcher writes the thresholds at the start of the shared file, while CUDA would be starting.
    EXPECT_THAT(shell(R"("$P" boost --threads 1 -- sh -c '
                             while cmp -s -n 16 /dev/zero "${PINSCOPE_BOOST#* * * * }"; do :; done; "$B" round-trips')")
                    .err,
                HasSubstr("(5 up, 0 down)"));
}

TEST_F(Boost, AProgramGetsItsWordsAsTheyWereTypedWithNoDashesToo) {
    const Words program{"sh", "-c", R"(printf '%s|' "$@" > "$0")", scratch / "words", "[1,2]", "[]", "", "-q",
                        "--", "[0]"};
    for (Words words : {Words{"boost", "-q"}, Words{"try", "--rounds", "1"},
                        Words{"record", "-o", scratch / "run.pinscope"}}) {
        words.insert(words.end(), program.begin(), program.end());
        EXPECT_EQ(run_pinscope(words, environment).status, 0) << words.front();
        EXPECT_EQ(read_file(scratch / "words"), "[1,2]|[]||-q|--|[0]|") << words.front();
        std::filesystem::remove(scratch / "words");
    }
}

TEST_F(Boost, BadUsageNamesTheCause) {
    EXPECT_THAT(run_pinscope({"boost", "true"}, {{"TMPDIR", scratch / "missing"}}).err, HasSubstr("TMPDIR"));
    for (const auto& [words, cause] :
         std::map<Words, std::string>{{{"boost"}, "name a program"},
                                      {{"boost", "--", "no-such-program"}, "cannot start no-such-program"},
                                      {{"boost", "--max-locked", "1M", "--", "true"}, "4 MiB or more"},
                                      {{"boost", "--threads", "0", "--", "true"}, "from 1 to 16"},
                                      {{"boost", "--min-size", "big", "--", "true"}, "'big'"}}) {
        const Finished result = run_pinscope(words);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

TEST_F(Boost, ARecordingHasTheProgramsOwnCopiesOnItsOwnLines) {
    for (const Words& options : {Words{"-f"}, Words{"-f", "--light"}, Words{"-f", "--deep"}}) {
        SCOPED_TRACE(options.back());
        ASSERT_THAT(record(boosted({"upload", "per-thread"}), options).err, HasSubstr("took over 3 copies"));
        const Json recorded = report();
        EXPECT_EQ(recorded["transfers"].size(), 1);
        EXPECT_EQ(recorded["transfers"][0]["host_kind"], "pageable");
        EXPECT_EQ(recorded["transfers"][0]["count"], 3);
        EXPECT_EQ(recorded["source"]["complete"], true);
        EXPECT_THAT(recorded["recording"]["allocations"], IsEmpty());
        EXPECT_FALSE(
            row_at(recorded["recording"]["sites"], marked_line("tests/record/boost_subject.cpp", "upload"))
                .is_null());
        EXPECT_THAT(listed_ids(recorded["notes"]), Contains("boosted"));
    }
}

/// How many of that many copies are staged, if the driver takes 1.
int staged_of(boost::Referee& referee, int copies, double time, bool is_well_helped) {
    int staged = 0;
    for (int copy = 0; copy < copies; ++copy) {
        const auto way = referee.next();
        if (way == boost::Referee::Way::timed_driver) referee.note_driver(1);
        if (way != boost::Referee::Way::staged) continue;
        referee.note_staged(time, is_well_helped);
        ++staged;
    }
    return staged;
}

TEST(BoostReferee, GivesCopiesToTheDriverOnlyWhileItIsAsFast) {
    boost::Referee referee;
    EXPECT_EQ(staged_of(referee, 1000, 0.2, true), 1000);
    EXPECT_EQ(staged_of(referee, 72, 0.7, false), 69);
    EXPECT_LE(staged_of(referee, 1000, 1.0, false), 15);
    staged_of(referee, 1100, 0.2, true);
    EXPECT_EQ(staged_of(referee, 100, 0.2, true), 100);
}

TEST_F(Boost, OnTwoCoresARecordingIsWholeWhoeverMakesTheCopies) {
    SKIP_IF(why_one_core());
    Words steps(12, "upload");
    steps.front() = "huge";
    Words confined = boosted(steps, {});
    confined.insert(
        confined.begin(),
        {"taskset", "-c", std::to_string(allowed_cores()[0]) + ',' + std::to_string(allowed_cores()[1])});
    const Finished result = record(confined);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(uploads(), 12);
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST(BoostThresholds, BeginWhereStagingWinsForGood) {
    using analysis::boost_thresholds;
    constexpr Bytes never = boost::Thresholds::never;
    EXPECT_EQ(boost_thresholds(calibration_with({{1_MiB, 10us}, {16_MiB, 160us}})),
              (boost::Thresholds{2_MiB, never}));
    EXPECT_EQ(boost_thresholds(calibration_with({{1_MiB, 10us}, {4_MiB, 390us}, {16_MiB, 500us}})).upload,
              8_MiB);
    EXPECT_EQ(boost_thresholds(lab::Run()), (boost::Thresholds{4_MiB, 4_MiB}));
}

}  // namespace
}  // namespace pinscope::test
