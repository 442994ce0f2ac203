// Each prediction is held against the schedule's fixed twin.
#include <fmt/format.h>

#include <regex>

#include "core/report/report.hpp"
#include "tests/support/program.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

using analysis::UnseenLimit;

std::vector<analysis::Finding> findings_of(const Simulated& run) {
    return run.analysed().recording->findings.found;
}

std::string with_pinning(const std::string& schedule) {
    return std::regex_replace(schedule, std::regex("pageable"), "pinned");
}

Nanos price_of(Bytes bytes) {
    return analysis::CostModel(Simulated("main: kernel 1ms").recording()).allocating(bytes);
}

Nanos promised_by_pinning(const Simulated& run) {
    Nanos promised{};
    for (const auto& finding : findings_of(run)) {
        if (finding.id == "pageable-transfer" || finding.id == "async-but-pageable")
            promised += *finding.saving;
    }
    return promised;
}

/// The promise, over what pinning really gains less its price.
double truth_of_pinning(const std::string& schedule, Nanos price) {
    const Simulated run(schedule);
    return as_double(promised_by_pinning(run)) /
           as_double(run.duration() - Simulated(with_pinning(schedule)).duration() - price);
}

std::vector<std::string> note_ids(const Simulated& run) {
    std::vector<std::string> ids;
    const auto analysed = run.analysed();
    for (const auto& note : analysed.recording->findings.notes) ids.push_back(note.id);
    return ids;
}

const std::string serial_loop = "100*(up 64M pageable, kernel 2ms, sync)";

TEST(Savings, OfASerialLoopAreTheCopiesOwn) {
    EXPECT_NEAR(truth_of_pinning("main: " + serial_loop, price_of(64_MiB)), 1, 0.01);
    const auto finding = findings_of(Simulated("main: " + serial_loop)).at(0);
    EXPECT_FALSE(finding.limit);
    EXPECT_NEAR(as_double(*finding.saving_per_step * 100) / as_double(*finding.saving + price_of(64_MiB)), 1,
                0.001);
    EXPECT_EQ(finding.break_even_steps,
              static_cast<std::uint64_t>(price_of(64_MiB) / *finding.saving_per_step + 1));
}

TEST(Savings, AreNotChangedByAnUnrelatedThread) {
    const Nanos alone = promised_by_pinning(Simulated("main: " + serial_loop));
    for (const char* other :
         {"beat gpu=1: 400*(kernel 20us, sync, sleep 2ms)", "busy gpu=1: 9000*(kernel 90us, sync)",
          "beat: 400*(kernel 20us on=1, sync on=1, sleep 2ms)"}) {
        const Simulated run(std::regex_replace("main: " + serial_loop, std::regex("sync"), "sync on=0") +
                            '\n' + other);
        EXPECT_NEAR(as_double(promised_by_pinning(run)) / as_double(alone), 1, 0.02) << other;
        EXPECT_NEAR(as_double(promised_by_pinning(run.imported())) / as_double(alone), 1, 0.02) << other;
    }
}

TEST(Savings, EndWhereTheGpuThatTwoThreadsShareIsFull) {
    EXPECT_NEAR(truth_of_pinning("one: 100*(up 64M pageable, kernel 2ms, sync on=0)\n"
                                 "two start=3ms: 100*(up 64M pageable on=1, kernel 2ms on=1, sync on=1)",
                                 2 * price_of(64_MiB)),
                1, 0.05);
}

TEST(Savings, EndWhereTheLinkThatThreeThreadsShareIsFull) {
    std::string schedule;
    for (int thread = 0; thread < 3; ++thread)
        schedule += fmt::format(
            "t start={0}ms: 200*(up 64M pageable on={0}, kernel 10us on={0}, sync on={0})\n", thread);
    EXPECT_NEAR(truth_of_pinning(schedule, 3 * price_of(64_MiB)), 1, 0.1);
}

TEST(Savings, EndWhereKernelsOnAnotherStreamTakeOver) {
    EXPECT_NEAR(truth_of_pinning("main: 100*(kernel 4ms, up 64M pageable on=1, sync)", price_of(64_MiB)), 1,
                0.02);
    EXPECT_THAT(findings_of(Simulated("main: 100*(kernel 8ms, up 64M pageable on=1, sync)")), IsEmpty());
}

TEST(Savings, FollowEventsAndGraphs) {
    EXPECT_NEAR(truth_of_pinning("main: 100*(up 64M pageable async on=1, record e on=1, wait e, graph 30 "
                                 "100us, record done, work 1ms), await done",
                                 2 * price_of(64_MiB)),
                1, 0.03);
    EXPECT_THAT(findings_of(Simulated("main: 100*(graph 20 1ms, down 1M pageable)")), IsEmpty());
}

TEST(Savings, AreNoneWhereNobodyWaitsForTheCopies) {
    const Simulated run(
        "main: 10000*(kernel 20us, work 100us)\nfeeder: 100*(up 64M pageable async on=1, sleep 3ms)");
    EXPECT_THAT(findings_of(run), IsEmpty());
    EXPECT_THAT(findings_of(run.imported()), IsEmpty());
    EXPECT_THAT(note_ids(run), testing::Contains("gain-taken-over"));
}

TEST(Savings, PassFromThreadToThread) {
    const std::string feeder =
        "main: 100*(take batch, kernel 2ms, sync on=0)\nfeeder: 100*(up 64M pageable on=1, post batch)";
    const std::string backward =
        "main: 100*(kernel 1ms, post go, take done, kernel 1ms, sync)\n"
        "worker: 100*(take go, up 64M pageable, kernel 1ms, post done)";
    for (const std::string& schedule : {feeder, backward}) {
        EXPECT_NEAR(truth_of_pinning(schedule, price_of(64_MiB)), 1, 0.03) << schedule;
        EXPECT_NEAR(as_double(promised_by_pinning(Simulated(schedule).imported())) /
                        as_double(promised_by_pinning(Simulated(schedule))),
                    1, 0.05)
            << schedule;
    }
}

TEST(Savings, DoNotShortenTheWorkOfThreadsThatOnlyHappenToTakeTurns) {
    EXPECT_NEAR(truth_of_pinning(
                    "one: 100*(up 16M pageable, kernel 10us, sync on=0, work 2ms)\n"
                    "two start=1900us: 100*(up 16M pageable on=1, kernel 10us on=1, sync on=1, work 2ms)",
                    2 * price_of(16_MiB)),
                1, 0.03);
}

TEST(Savings, AreNoneBehindALoaderThatSetsThePace) {
    const Simulated run("main: 100*(load 12ms, up 64M pageable, kernel 2ms, sync)");
    EXPECT_THAT(findings_of(run), IsEmpty());
    EXPECT_THAT(report::as_text(run.analysed()),
                AllOf(HasSubstr("held up by the data loader"), HasSubstr("num_workers"),
                      HasSubstr("lengthen the wait")));
    EXPECT_THAT(note_ids(run), testing::Contains("gain-taken-over"));
}

TEST(Savings, AreNoneBehindAQueueThatIsOnlyJustWaitedFor) {
    EXPECT_THAT(findings_of(Simulated("main: 100*(fetch 8ms, up 64M pageable, kernel 500us, sync)")),
                IsEmpty());
}

TEST(Savings, AreUpperBoundsWhereTheNextLimitIsNotSeen) {
    const auto limit_of = [](const Simulated& run) { return findings_of(run).at(0).limit; };
    EXPECT_EQ(limit_of(Simulated("main: 100*(load 5ms, up 64M pageable, kernel 2ms, sync)")),
              UnseenLimit::loader);
    const Simulated with_host_work("main: 100*(work 3ms, up 64M pageable, kernel 2ms, sync)");
    EXPECT_EQ(limit_of(with_host_work), std::nullopt);
    EXPECT_EQ(limit_of(with_host_work.imported()), UnseenLimit::host_gaps);
    EXPECT_EQ(limit_of(Simulated("main: 100*(sleep 3ms, up 64M pageable, kernel 2ms, sync)")),
              UnseenLimit::host_waits);
    EXPECT_EQ(limit_of(Simulated("main: 100*(kernel 1ms, up 64M pageable on=1, sync)").imported()),
              UnseenLimit::stream_order);
    EXPECT_EQ(limit_of(Simulated("main: 100*(up 64M pageable, kernel 2ms ncclAllReduce, sync)")),
              UnseenLimit::ranks);
    EXPECT_EQ(limit_of(Simulated("main: " + serial_loop + "\nother process=1 gpu=1: 100*(kernel 8ms, sync)")),
              UnseenLimit::other_work);

    const auto analysed = with_host_work.imported().analysed();
    EXPECT_EQ(Json::parse(report::as_json(analysed))["findings"][0]["saving_kind"], "upper-bound");
    EXPECT_THAT(report::as_text(analysed), HasSubstr("saves at most"));
}

TEST(Savings, MakeNoFindingOfAnotherProcesssTurns) {
    for (const char* late : {"400us", "2ms"})
        EXPECT_THAT(
            findings_of(Simulated(fmt::format("main: 100*(kernel 5ms late={}, down 4 pageable)", late))),
            IsEmpty())
            << late;
}

TEST(Savings, ThatHoldAnotherProcesssTurnsAreUpperBounds) {
    const auto finding_with = [](const char* late) {
        return findings_of(
                   Simulated(fmt::format("main: 100*(kernel 5ms late={}, down 4 pageable, work 1ms)", late)))
            .at(0);
    };
    const auto alone = finding_with("0us");
    EXPECT_EQ(alone.limit, std::nullopt);
    for (const char* late : {"400us", "50ms"}) {
        const auto shared = finding_with(late);
        EXPECT_EQ(shared.id, alone.id) << late;
        EXPECT_EQ(shared.limit, UnseenLimit::unknown_time) << late;
        EXPECT_GT(shared.saving, alone.saving) << late;
    }
}

TEST(Savings, ThatArePredictedRankAboveLargerBounds) {
    const auto found =
        findings_of(Simulated("main: 200*(up 64M pinned async, kernel 1ms, sync, up 4M pageable)"));
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(found[0].id, "pageable-transfer");
    EXPECT_EQ(found[1].limit, UnseenLimit::next_input);
    EXPECT_GT(found[1].saving, found[0].saving);
}

TEST(Savings, AddUpOverProcessesInTurnAndNotSideBySide) {
    const double one = as_double(promised_by_pinning(Simulated("main: " + serial_loop)));
    const auto over_one = [&](const char* first, const char* second) {
        return as_double(promised_by_pinning(
                   Simulated(fmt::format("a {0}: {2}\na process=1 {1}: {2}", first, second, serial_loop)))) /
               one;
    };
    EXPECT_NEAR(over_one("", "start=60s"), 2, 0.02);
    EXPECT_NEAR(over_one("rank=0", "rank=1 gpu=1"), 1, 0.02);
}

TEST(Savings, PayForAllThatStaysPinned) {
    EXPECT_NEAR(
        truth_of_pinning(
            "main: 30*(kernel 1ms embed, 20*(up 16M pageable buffers=20, kernel 100us), down 4 pinned)",
            20 * price_of(16_MiB)),
        1, 0.02);
    // Each is used once, so one buffer serves all.
    EXPECT_NEAR(
        truth_of_pinning("main: 100*(up 16M pageable buffers=100, kernel 100us, sync)", price_of(16_MiB)), 1,
        0.02);
    const Simulated short_run(
        "main: 4*(kernel 1ms embed, 20*(up 16M pageable buffers=20, kernel 100us), down 4 pinned)");
    EXPECT_EQ(promised_by_pinning(short_run), 0ns);
    EXPECT_THAT(report::as_json(short_run.analysed()), HasSubstr("In a longer run it would pay after"));
}

TEST(Savings, OfOverlapHoldWhenARoundHasManyCopiesAndKernels) {
    const Simulated serial("main: 160*(6*(up 16M pinned async), 12*(kernel 100us)), sync");
    const Simulated overlapped(
        "main: 80*(wait a on=1, 6*(up 16M pinned async on=1), record e on=1, wait e, 12*(kernel 100us), "
        "record a, "
        "wait b on=1, 6*(up 16M pinned async on=1), record e on=1, wait e, 12*(kernel 100us), record b), "
        "sync");
    const auto finding = findings_of(serial).at(0);
    EXPECT_EQ(finding.id, "no-overlap");
    EXPECT_FALSE(finding.limit);
    EXPECT_NEAR(as_double(*finding.saving) / as_double(serial.duration() - overlapped.duration()), 1, 0.05);
    EXPECT_THAT(findings_of(overlapped), IsEmpty());
}

TEST(Savings, OfBatchingIncludeAFrameworksWayToEachCopy) {
    const auto saving_in = [](const char* format) {
        format::Recording recording =
            Simulated("main: 100*(kernel 10us, 50*(down 16 pinned, work 10us))").imported().recording();
        recording.format = format;
        return as_double(*analysis::analyse(recording).findings.found.at(0).saving) / 1e3;
    };
    EXPECT_NEAR((saving_in("kineto") - saving_in("nsys")) / (100 * 49), 11, 0.3);
}

TEST(Savings, OfTwoLinesInOneLoopCountTogether) {
    const auto found =
        findings_of(Simulated("main: 2000*(kernel 60us, down 4 pinned, work 4us, kernel 60us, down 4 pinned, "
                              "work 4us, kernel 280us)"));
    ASSERT_EQ(found.size(), 2U);
    for (const auto& finding : found) {
        const auto share = std::ranges::find(finding.evidence, "saving-share", &analysis::Statement::id);
        ASSERT_NE(share, finding.evidence.end());
        EXPECT_NEAR(std::get<analysis::Share>(share->facts.at(0).value).of_one, 0.03, 0.015);
    }
}

}  // namespace
}  // namespace pinscope::test
