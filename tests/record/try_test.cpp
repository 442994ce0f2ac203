#include <csignal>

#include "core/boost/trial_report.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

using Verdict = analysis::PairedGain::Verdict;

class Try : public RecorderFixture {
protected:
    void SetUp() override {
        environment["XDG_CACHE_HOME"] = scratch / "cache";
        environment["B"] = built("tests/bin/boost_subject");
    }

    /// The script's $WAY is plain or boosted.
    [[nodiscard]] Command trial_of(const std::string& lines, const std::string& options) const {
        scratch.write("program.sh", "WAY=plain; [ -z \"$PINSCOPE_BOOST\" ] || WAY=boosted\n" + lines);
        return shell_command("exec \"$P\" try --threads 1 --min-size 1M " + options + " -- sh program.sh");
    }
    [[nodiscard]] Finished try_script(const std::string& lines, const std::string& options) const {
        return Running(trial_of(lines, options)).finish();
    }
};

TEST_F(Try, WarnsFirstAlternatesAndSetsTheGainBesideThePrediction) {
    const Finished result =
        try_script(R"(echo $WAY | tee -a order; "$B" round-trips)", "--rounds 3 --format json");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, testing::StartsWith("pinscope: The program will run 7 times"));
    EXPECT_EQ(read_file(scratch / "order"), "plain\nplain\nboosted\nboosted\nplain\nplain\nboosted\n");
    const Json trial = result.json();
    EXPECT_EQ(trial["complete"], true);
    EXPECT_EQ(trial["rounds"].size(), 3);
    EXPECT_EQ(trial["boost"]["copies"], 10);
    EXPECT_LE(trial["gain"]["least_speedup"], trial["gain"]["speedup"]);
    EXPECT_TRUE(trial["findings"].is_array()) << trial["why_no_findings"];
}

TEST_F(Try, AFailedRunStopsItAndDifferingStatusesAreTold) {
    const Finished differing =
        try_script("echo $WAY | tee -a order; [ $WAY = plain ] || exit 3", "--no-predict");
    EXPECT_EQ(differing.status, 1);
    EXPECT_EQ(read_file(scratch / "order"), "plain\nboosted\n");
    EXPECT_THAT(differing.out, AllOf(HasSubstr("Run 2 of 10, which was boosted, exited with status 3"),
                                     HasSubstr("differ"), HasSubstr("    boosted\n")));

    const Json always = try_script("echo '<b>'; kill -SEGV $$", "--format json").json();
    EXPECT_EQ(always["failure"], (Json{{"run", 1},
                                       {"kind", "recorded"},
                                       {"exit_status", 139},
                                       {"statuses_differ", false},
                                       {"output", "<b>"}}));
    EXPECT_TRUE(always["gain"].is_null());
    EXPECT_EQ(try_script("echo '<b>'; false", "-o report.html").status, 1);
    EXPECT_THAT(read_file(scratch / "report.html"), HasSubstr("&lt;b&gt;"));
}

TEST_F(Try, WithNothingTakenOverNoGainIsClaimed) {
    const Finished result = try_script("[ $WAY = boosted ] || sleep 0.2", "--rounds 2");
    EXPECT_THAT(result.out, AllOf(testing::StartsWith("Plain and boosted are level"),
                                  HasSubstr("took over no copies"), HasSubstr("There is no prediction")));
    EXPECT_EQ(try_script("true", "--rounds 1 --format json").json()["gain"]["verdict"], "unsure");
}

TEST_F(Try, EveryRunReadsTheWholeInputFile) {
    scratch.write("input", "x\n");
    EXPECT_EQ(try_script("cat >> seen", "--rounds 1 < input").status, 0);
    EXPECT_EQ(read_file(scratch / "seen"), "x\nx\nx\n");
}

TEST_F(Try, AnInterruptEndsTheProgramAndReportsTheWholeRounds) {
    Running running(trial_of("echo >> runs; [ $(wc -l < runs) -lt 3 ] || exec sleep 600", "--no-predict"));
    running.wait_for("round 2 of 5");
    running.send(SIGTERM);
    const Finished result = running.finish();
    EXPECT_EQ(result.status, 128 + SIGTERM);
    EXPECT_THAT(result.out, HasSubstr("Cancelled after 1 whole round"));
}

TEST_F(Try, BadUsageIsRefusedBeforeAnyRun) {
    for (const auto& [options, cause] :
         std::map<std::string, std::string>{{"--rounds 0", "from 1 to"},
                                            {"--format xml", "choose text, json, md, html or pdf"},
                                            {"-o report.csv", "cannot be csv"},
                                            {"-o missing/report.md", "cannot write"},
                                            {"-o program.sh", "program.sh"}}) {
        const Finished result = try_script("touch ran", options);
        EXPECT_EQ(result.status, 2) << options;
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_FALSE(std::filesystem::exists(scratch / "ran"));
    }
}

analysis::PairedGain gain_of(std::initializer_list<std::pair<int, int>> milliseconds) {
    std::vector<analysis::TimedPair> rounds;
    for (const auto& [plain, changed] : milliseconds) rounds.push_back({1ms * plain, 1ms * changed});
    return analysis::gain_over(rounds);
}

TEST(PairedGain, IsOnlyClaimedBeyondTheSpread) {
    const auto gain = gain_of({{1000, 500}, {2100, 1000}, {1520, 800}});
    EXPECT_EQ(gain.verdict, Verdict::faster);
    EXPECT_EQ(std::tuple(gain.plain, gain.changed, gain.saved), std::tuple(1520ms, 800ms, 720ms));
    EXPECT_EQ(std::tuple(gain.least_speedup, gain.speedup, gain.most_speedup), std::tuple(1.9, 2.0, 2.1));
    EXPECT_EQ(gain_of({{100, 120}, {100, 121}}).verdict, Verdict::slower);
    EXPECT_EQ(gain_of({{100, 90}, {100, 105}, {100, 92}}).verdict, Verdict::level);
    EXPECT_EQ(gain_of({{1000, 990}, {1000, 990}, {1000, 991}}).verdict, Verdict::level);
    EXPECT_EQ(gain_of({{900, 90}, {100, 90}, {100, 91}, {100, 89}, {100, 90}}).verdict, Verdict::faster);
    EXPECT_EQ(gain_of({{100, 50}}).verdict, Verdict::unsure);
}

TEST(TrialReport, SetsTheMeasuredSavingBesideEachPredictedOne) {
    boost::Trial trial{.command = {"python", "my script.py"},
                       .rounds = {{3s, 2s}, {3030ms, 2s}},
                       .totals = boost::Totals{.by_fate = {{{80, 2_GiB}}}},
                       .recording = analysis::analyse(
                           *format::load({source_path("docs/examples/denoise-1.pinscope")}).recording)};
    EXPECT_THAT(
        report::as_markdown(boost::outline_of(trial)),
        AllOf(HasSubstr("it runs 1.51x as fast"), HasSubstr("1.50x to 1.51x over 2 rounds"),
              HasSubstr("is predicted to save 1.09 s"),
              HasSubstr("367 ms | predicted; the copies that boost"), HasSubstr("719 ms | predicted |"),
              HasSubstr("pinscope boost -- python 'my script.py'")));
}

}  // namespace
}  // namespace pinscope::test
