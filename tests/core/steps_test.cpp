#include "core/analysis/comparison.hpp"
#include "core/base/error.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/report.hpp"
#include "tests/support/program.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

using analysis::Narrowing;
using testing::DoubleNear;
using testing::StartsWith;

Json report_on(const std::string& schedule, const Narrowing& narrowing = {}) {
    return Json::parse(report::as_json(Simulated(schedule).analysed(narrowing)));
}

Json steps_of(const std::string& schedule) {
    return report_on(schedule)["recording"]["steps"];
}

double milliseconds(const Json& time) {
    return time.get<double>() / 1e6;
}

TEST(Steps, AreFoundInThePatternWithStartUpWarmUpAndTeardownApart) {
    const Json steps = steps_of(
        "main: 9*(up 8M pinned), work 300ms, kernel 1ms init, up 1M pinned, work 90ms, kernel 2ms a, kernel "
        "2ms b, sync, "
        "40*(kernel 1ms c, kernel 2ms a, kernel 2ms b, sync), work 70ms, 9*(down 8M pinned)");
    EXPECT_EQ(steps["count"], 41);
    EXPECT_EQ(steps["source"], "pattern");
    EXPECT_NEAR(milliseconds(steps["median_ns"]), 5, 0.05);
    EXPECT_GT(milliseconds(steps["start_up_ns"]), 300);
    EXPECT_NEAR(milliseconds(steps["teardown_ns"]), 71, 1);
    EXPECT_THAT(steps["slow"], IsEmpty());

    const Json warm = steps_of(
        "main: 2*(kernel 1ms a, work 50ms, kernel 1ms b, sync), 38*(kernel 1ms a, kernel 1ms b, sync)");
    EXPECT_EQ(warm["count"], 40);
    EXPECT_EQ(warm["warm_up"], 2);
}

TEST(Steps, AreNeitherTheLayersNorTheTimesBetweenCheckpoints) {
    EXPECT_EQ(
        steps_of("main: 30*(up 1M pinned, 24*(kernel 10us a, kernel 10us b, kernel 10us c), sync)")["count"],
        30);
    EXPECT_EQ(
        steps_of("main: 30*(kernel 9us in, 24*(kernel 10us a, kernel 10us b), kernel 9us out, down 4 pinned)")
            ["count"],
        30);
    EXPECT_EQ(
        steps_of(
            "main: 20*(10*(kernel 1ms a, kernel 1ms b, kernel 1ms c, sync), 50*(down 1M pinned))")["count"],
        200);
    EXPECT_EQ(steps_of("main: 10*(60*(graph 20 10us), down 1M pinned)")["count"], 600);
}

TEST(Steps, TakeTheGpusTimeWhereTheHostRunsAhead) {
    for (const char* schedule : {"main: 50*(kernel 2ms a, kernel 1ms b), sync",
                                 "main: 50*(begin step, kernel 2ms a, kernel 1ms b, end), sync"})
        EXPECT_NEAR(milliseconds(steps_of(schedule)["median_ns"]), 3, 0.01) << schedule;
}

TEST(Steps, ComeFromRangesWhereTheyMarkAny) {
    const auto found = [](const std::string& schedule) {
        const Json steps = steps_of(schedule);
        return steps["count"].dump() + ' ' + steps["source"].get<std::string>() + ' ' + steps["range"].dump();
    };
    EXPECT_EQ(found("main: 5*(begin ProfilerStep#, 4*(begin batch, kernel 1ms, sync, end), end)"),
              R"(5 profiler-steps "ProfilerStep#")");
    EXPECT_EQ(found("main: 3*(begin epoch#, 8*(begin iteration, 2*(kernel 1ms), sync, end), end)"),
              R"(24 ranges "iteration")");
    EXPECT_EQ(found("main: 9*(begin data, up 1M pinned, end, begin forward, kernel 1ms, sync, end)"),
              R"(9 ranges "data")");
    EXPECT_EQ(found("main: begin all, 9*(up 1M pinned, 6*(begin layer, kernel 1ms, end), sync), end"),
              "9 pattern null");
}

TEST(Steps, AreNoneIfNothingRepeatsAndTheRunCountsAsOne) {
    const Json recording = report_on("main: up 64M pinned, kernel 30ms, down 1M pinned")["recording"];
    EXPECT_EQ(recording["steps"], nullptr);
    EXPECT_THAT(recording["answer"], HasSubstr("Nothing repeats"));
    EXPECT_NEAR(milliseconds(recording["budget"]["total_ns"]), 31.5, 0.3);
}

TEST(Steps, ThatAreSlowSayWhatWasDifferent) {
    const Json steps = steps_of(
        "main: 4*(10*(kernel 1ms a, kernel 1ms b, kernel 1ms c, sync), 3*(down 1M pinned), work 80ms), "
        "5*(kernel 1ms a, kernel 1ms b, kernel 1ms c, sync)");
    ASSERT_EQ(steps["slow"].size(), 4U);
    EXPECT_EQ(steps["slow"][1]["step"], 19);
    EXPECT_EQ(steps["slow"][1]["text"], "80.0 ms more in host work at schedule.py:6; 3 more transfers");
}

TEST(Budget, SplitsAStepAlongItsCriticalPath) {
    const Json recording = report_on(
        "main: 50*(work 3ms, up 40M pageable, kernel 2ms, 100*(kernel 1us k, work 5us), sync, 100*(kernel "
        "1us k, work 5us))")["recording"];
    const auto part = [&](const char* key) { return milliseconds(recording["budget"][key]) / 50; };
    EXPECT_THAT((std::array{part("host_ns"), part("transfers_ns"), part("kernels_ns"), part("launches_ns"),
                            part("unknown_ns")}),
                ElementsAre(DoubleNear(3, 0.1), DoubleNear(4.2, 0.05), DoubleNear(2.1, 0.05),
                            DoubleNear(1.1, 0.05), 0));
    EXPECT_EQ(recording["bottleneck"], "transfers");
    EXPECT_THAT(recording["answer"],
                testing::MatchesRegex("A step takes 10.. ms. Transfers hold it up for 4.2. ms; host work at "
                                      "schedule.py:1 for 2.9. ms."));
    EXPECT_EQ(recording["gaps"][0]["site"]["line"], 1);
}

TEST(Budget, LeavesOutWorkThatRunsBesideThePath) {
    const Json recording =
        report_on("main: 50*(up 64M pinned async on=1, kernel 5ms, work 2ms, sync)")["recording"];
    EXPECT_EQ(recording["bottleneck"], "kernels");
    EXPECT_LT(milliseconds(recording["budget"]["transfers_ns"]), 1);
    EXPECT_EQ(recording["budget"]["host_ns"], 0);
}

TEST(Budget, SeesTheKernelsBehindAPollAndBehindACallThatWaitsUnasked) {
    for (const auto kind : {trace::CallKind::poll, trace::CallKind::device_alloc}) {
        format::Recording recording = Simulated("main: 50*(kernel 5ms, sync on=0)").recording();
        auto changed = std::make_shared<trace::Trace>(*recording.trace);
        for (trace::Call& call : changed->calls)
            call.kind = call.kind == trace::CallKind::wait ? kind : call.kind;
        recording.trace = changed;
        EXPECT_EQ(analysis::analyse(recording).budget->bottleneck, analysis::Part::kernels);
    }
}

TEST(Budget, SeesTheKernelsOfOtherThreadsThatFillTheGpu) {
    format::Recording recording = Simulated(
                                      "t: 50*(kernel 4ms on=0, sync on=0)\nt: 50*(kernel 4ms on=1, sync "
                                      "on=1)\nt: 50*(kernel 4ms on=2, sync on=2)")
                                      .recording();
    // Each begins as the last blocks of the one before it drain.
    auto changed = std::make_shared<trace::Trace>(*recording.trace);
    for (trace::Launch& launch : std::span(changed->launches).subspan(1)) launch.span.start -= 200us;
    recording.trace = changed;
    const auto budget = *analysis::analyse(recording).budget;
    EXPECT_GT(budget.parts[analysis::Part::kernels], budget.parts.total() * 99 / 100);
    EXPECT_GT(budget.kernels_ran, budget.parts.total() * 95 / 100);
}

TEST(Budget, OpensEveryReportAndSaysFirstIfTransfersAreNotTheProblem) {
    const auto analysed = Simulated("main: 50*(up 4K pinned, 200*(kernel 2us, work 10us), sync)").analysed();
    const std::string opening = "Transfers are not the problem: the run is held up by launching work.";
    EXPECT_THAT(report::as_text(analysed), AllOf(StartsWith(opening), HasSubstr("CUDA graph")));
    EXPECT_THAT(report::format_named("html").render(analysed),
                AllOf(HasSubstr("</h1>\n<p class=\"lead\">" + opening), HasSubstr(">launches 100%</text>")));
    EXPECT_THAT(report::format_named("md").render(analysed), HasSubstr("GPU\n\n**" + opening));
}

const std::string two_phases =
    "main: 60*(up 32M pinned, kernel 2ms, sync), begin late, 40*(up 32M pageable, kernel 2ms, sync), end";

TEST(Narrowing, ToStepsOrARangeKeepsTheirCopiesAndFindingsAlone) {
    const Json early = report_on(two_phases, {.steps = {{10, 20}}});
    EXPECT_EQ(early["kernel_count"], 11);
    EXPECT_EQ(early["transfers"].size(), 1U);
    EXPECT_EQ(early["recording"]["steps"]["count"], 11);
    EXPECT_EQ(early["recording"]["narrowed_to"], "steps 10..20");
    EXPECT_THAT(early["findings"].dump(), Not(HasSubstr("pageable-transfer")));

    const Json late = report_on(two_phases, {.range = "late"});
    EXPECT_EQ(late["kernel_count"], 40);
    EXPECT_EQ(late["findings"].at(0)["id"], "pageable-transfer");
    const Json few = report_on(two_phases, {.range = "late", .steps = {{0, 9}}});
    EXPECT_NEAR(
        late["findings"][0]["saving_ns"].get<double>() / few["findings"].at(0)["saving_ns"].get<double>(), 4,
        0.05);
    EXPECT_EQ(few["findings"][0]["break_even_steps"], late["findings"][0]["break_even_steps"]);
}

TEST(Narrowing, ToASlowStepKeepsTheHostWorkAtItsEnd) {
    const Json step =
        report_on("main: 4*(10*(kernel 1ms a, kernel 1ms b, sync), work 30ms), kernel 1ms a, kernel 1ms b",
                  {.steps = {{19, 19}}});
    EXPECT_THAT(step["recording"]["answer"], HasSubstr("30.0 ms goes on host work at schedule.py:4"));
}

TEST(Narrowing, SaysWhatThereIsToPickFrom) {
    const auto refusal = [](const std::string& schedule, const char* range, const char* steps) {
        try {
            report_on(schedule, {range != nullptr ? std::optional<std::string>(range) : std::nullopt,
                                 steps != nullptr ? std::optional(Narrowing::StepNumbers::parse(steps))
                                                  : std::nullopt});
        } catch (const InputError& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    EXPECT_THAT(refusal(two_phases, "early", nullptr), HasSubstr("has 'late'"));
    EXPECT_THAT(refusal(two_phases, nullptr, "100..110"), HasSubstr("has 100 steps, 0..99"));
    EXPECT_THAT(refusal(two_phases, nullptr, "9..3"), HasSubstr("end before they begin"));
    EXPECT_THAT(refusal("main: kernel 1ms", nullptr, "0"), HasSubstr("nothing repeats"));
    for (const char* bad : {"", "..", "a..b", "-1..3", "1-3", "1..2..3", "99999999999999999999999"})
        EXPECT_THAT(refusal(two_phases, nullptr, bad), HasSubstr("names no steps")) << bad;
    for (const char* good : {"7", "90..", "..3", "90..500"})
        EXPECT_EQ(refusal(two_phases, nullptr, good), "") << good;
}

Json change_between(const std::string& before, const std::string& after) {
    return Json::parse(
        report::as_json(analysis::compare(Simulated(before).analysed(), Simulated(after).analysed())));
}

TEST(Comparison, SetsStepsBesideStepsWhateverTheRunsLengths) {
    const Json level = change_between("main: 100*(up 32M pageable, kernel 2ms, sync)",
                                      "main: 30*(up 32M pageable, kernel 2050us, sync)");
    EXPECT_EQ(level["verdict"], "level");
    EXPECT_THAT(level["summary"], HasSubstr("within the noise"));

    const Json longer = change_between("main: 100*(up 32M pageable, kernel 2ms, sync)",
                                       "main: 900*(up 32M pinned, kernel 2ms, sync)");
    EXPECT_EQ(longer["verdict"], "faster");
    EXPECT_EQ(longer["steps"]["after"]["count"], 900);
    const Nanos gain = Simulated("main: 100*(up 32M pageable, kernel 2ms, sync)").duration() -
                       Simulated("main: 100*(up 32M pinned, kernel 2ms, sync)").duration();
    EXPECT_NEAR(longer["realised_ns"].get<double>() / as_double(gain), 1, 0.001);
    EXPECT_EQ(longer["findings"][0]["realised_ns"], longer["realised_ns"]);
}

TEST(Comparison, CallsAChangeLevelIfTheStepsThemselvesDriftAsMuch) {
    const auto drifting = [](const char* last) {
        return std::string("main: 30*(kernel 2ms, sync), 30*(kernel 4ms, sync), 30*(kernel ") + last +
               ", sync)";
    };
    EXPECT_EQ(change_between(drifting("2ms"), drifting("3ms"))["verdict"], "level");
    EXPECT_EQ(change_between("main: 90*(kernel 3ms, sync)", "main: 90*(kernel 3300us, sync)")["verdict"],
              "slower");
}

TEST(Comparison, LeavesASlowerStartOutOfWhatWasSaved) {
    const Json change = change_between("main: up 1M pinned, work 1s, 50*(kernel 4ms, sync)",
                                       "main: up 1M pinned, work 3s, 50*(kernel 2ms, sync)");
    EXPECT_NEAR(milliseconds(change["realised_ns"]), 100, 1);
}

TEST(Comparison, GivesNoFindingAShareOfWhatSeveralFixesGained) {
    const Json change = change_between("main: 100*(up 32M pageable, kernel 2ms, down 32M pageable)",
                                       "main: 100*(up 32M pinned, kernel 2ms, down 32M pinned)");
    EXPECT_GT(change["realised_ns"], 0);
    for (const Json& finding : change["findings"]) EXPECT_EQ(finding["realised_ns"], nullptr);
}

TEST(Steps, ASaveThatBothRunsMakeIsNotTakenForNoise) {
    const auto with_steps_of = [](const std::string& kernel, const std::string& save) {
        const std::string step = "(up 1M pinned, kernel " + kernel + ", sync)";
        return Simulated("main: 17*" + step + ", work " + save + ", 13*" + step).analysed();
    };
    EXPECT_FALSE(analysis::compare(with_steps_of("20ms", "150ms"), with_steps_of("10ms", "140ms"))
                     .time.value()
                     .is_level());
    // One stall in one run alone may be chance.
    EXPECT_TRUE(analysis::compare(with_steps_of("20ms", "150ms"), with_steps_of("20ms", "1ms"))
                    .time.value()
                    .is_level());
}

TEST(Steps, OneWhoseUploadCrossedEarlierSaysSo) {
    const auto recording =
        Simulated("main: 20*(up 1M pinned async on=1, kernel 5ms on=2), sync").analysed().recording.value();
    EXPECT_THAT(
        report::describe_range(recording, analysis::break_down(recording, recording.steps->all.at(12).span)),
        HasSubstr("1 transfer of this step's crossed before it"));
}

}  // namespace
}  // namespace pinscope::test
