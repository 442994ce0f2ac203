#include "core/analysis/comparison.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/model/ownership.hpp"
#include "core/report/report.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

using trace::Direction;
using trace::HostKind;

std::vector<std::string> ids_of(const Constructed& program) {
    std::vector<std::string> ids;
    const auto analysed = program.analysed();
    for (const auto& finding : analysed.recording->findings.found) ids.push_back(finding.id);
    return ids;
}

Constructed uploads(HostKind kind, Bytes bytes, Nanos each, Nanos kernel = 10us, std::uint32_t line = 10) {
    Constructed program;
    program.at(line, "x = batch.cuda()");
    for (int round = 0; round < 100; ++round) program.copy(Direction::h2d, kind, bytes, each).kernel(kernel);
    return program;
}

TEST(Findings, PeerAndManagedCopiesAreLabelledAndAccusedOfNothing) {
    Constructed program;
    program.copy(Direction::p2p, HostKind::none, 64_MiB, 1ms)
        .copy(Direction::h2d, HostKind::managed, 64_MiB, 90ms);
    EXPECT_EQ(Json::parse(report::as_json(program.analysed()))["transfers"], Json::parse(R"([
        {"direction": "h2d", "host_kind": "managed", "count": 1, "bytes": 67108864, "duration_ns": 90000000},
        {"direction": "p2p", "host_kind": "none", "count": 1, "bytes": 67108864, "duration_ns": 1000000}])"));
    EXPECT_THAT(ids_of(program), IsEmpty());
}

TEST(Findings, ARunOfSmallCopiesGoesToTheLineThatMakesMostOfItOrElseToItsFirst) {
    const auto blamed = [](int on_first, int on_second) {
        Constructed program;
        for (const auto& [line, count] : {std::pair(10U, on_first), std::pair(20U, on_second)}) {
            program.at(line, "x.cpu()");
            for (int copy = 0; copy < count; ++copy)
                program.copy(Direction::d2h, HostKind::pinned, 4_KiB, 10us);
        }
        const auto analysed = program.analysed();
        return analysed.recording->label(analysed.recording->findings.found.at(0).site);
    };
    EXPECT_EQ(blamed(1, 2000), "train.py:20");
    EXPECT_EQ(blamed(1000, 1000), "train.py:10");
}

/// Two blocks at one address are each filled and uploaded. The GPU is late, and the data changes at 15 ms.
Constructed refilled_from_a_pool(trace::Span first_kernel) {
    using trace::CallKind;
    constexpr trace::Address address = 0x10000;
    Constructed program;
    std::uint32_t calls = 0;
    const auto call = [&](CallKind kind) { return program.call_at(++calls * 1ms, kind); };
    for (const std::uint32_t block : {1U, 2U}) {
        program.add(
            events::BlockPinned{call(CallKind::other), block, address, 1_MiB, trace::Flavour::pinned});
        const Nanos turn = block * 20ms;
        const auto launch = call(CallKind::launch);
        program.add(events::HostPointer{launch, block, address})
            .add(events::Kernel{{launch, block == 1 ? first_kernel : trace::Span{turn, turn + 1ms}}});
        const auto copy = call(CallKind::async_copy);
        program.add(events::CopyRequest{copy, address, 0x7000000, 1_MiB, block})
            .add(events::Fingerprint{
                copy, {calls * 1ms, calls * 1ms}, address, 1_MiB, trace::Moment::queued, 1})
            .add(events::Fingerprint{copy, {15ms, 15ms}, address, 1_MiB, trace::Moment::awaited, 2})
            .add(events::Copy{{copy, {turn + 2ms, turn + 3ms}}, 1_MiB, Direction::h2d, HostKind::pinned});
    }
    return program;
}

TEST(Findings, AKernelOfAPoolsEarlierBlockExplainsAChangeInItsLaterOne) {
    EXPECT_THAT(ids_of(refilled_from_a_pool({10ms, 11ms})), Not(testing::Contains("host-buffer-race")));
    EXPECT_THAT(ids_of(refilled_from_a_pool({20ms, 21ms})), testing::Contains("host-buffer-race"));
}

TEST(Findings, ASlowLinkNeedsLargeCopiesUnderHalfItsRate) {
    EXPECT_THAT(ids_of(uploads(HostKind::pinned, 64_MiB, 5ms).calibrated()), ElementsAre("slow-link"));
    EXPECT_THAT(ids_of(uploads(HostKind::pinned, 64_MiB, 1500us).calibrated()), IsEmpty());
    EXPECT_THAT(ids_of(uploads(HostKind::pinned, 2_MiB, 200us).calibrated()), IsEmpty());
}

TEST(Findings, ALinkIsJudgedByWhatTheCalibrationReachedAndNotByAFewCopies) {
    const auto with_slow_copies = [](int slow, int fast) {
        Constructed program;
        for (int copy = 0; copy < slow + fast; ++copy)
            program.copy(Direction::h2d, HostKind::pinned, 64_MiB, copy < slow ? 5ms : 1500us);
        return ids_of(program.calibrated());
    };
    EXPECT_THAT(with_slow_copies(3, 0), IsEmpty());
    EXPECT_THAT(with_slow_copies(20, 20), IsEmpty());
    EXPECT_THAT(with_slow_copies(20, 2), ElementsAre("slow-link"));

    auto busy_host = uploads(HostKind::pinned, 64_MiB, 5ms).calibrated().document();
    for (auto& point : busy_host.recording->calibration->points) point.pass.median *= 2;
    EXPECT_THAT(analysis::analyse(busy_host).recording->findings.found, IsEmpty());
    busy_host.recording->calibration->start.machine.link->lanes /= 4;
    EXPECT_EQ(analysis::analyse(busy_host).recording->findings.found.at(0).evidence.at(0).id,
              "link-degraded");
}

TEST(Findings, WithoutACalibrationTheBasisIsStatedAndTheLinkIsNotJudged) {
    const Json report = Json::parse(report::as_json(uploads(HostKind::pinned, 64_MiB, 5ms).analysed()));
    EXPECT_THAT(report["recording"]["savings_basis"], HasSubstr("no calibration"));
    EXPECT_THAT(report["not_evaluated"].dump(), HasSubstr("slow-link"));
}

TEST(Findings, ASavingUnderATwentiethOfItsStretchIsNoFinding) {
    EXPECT_THAT(ids_of(uploads(HostKind::pageable, 8_MiB, 1ms, 5ms).calibrated()),
                ElementsAre("pageable-transfer"));
    EXPECT_THAT(ids_of(uploads(HostKind::pageable, 8_MiB, 1ms, 50ms).calibrated()), IsEmpty());
}

TEST(Findings, AFewMillisecondsOfSettingUpAreNoFindingInALongRun) {
    const auto with_work = [](Nanos each, Nanos work) {
        return uploads(HostKind::pageable, 256_KiB, each, 1us).kernel(work).calibrated();
    };
    EXPECT_THAT(ids_of(with_work(70us, 100ms)), ElementsAre("pageable-transfer"));
    EXPECT_THAT(ids_of(with_work(70us, 20s)), IsEmpty());
    EXPECT_THAT(ids_of(with_work(300us, 600s)), ElementsAre("pageable-transfer"));
}

TEST(Findings, ASavingIsNetOfPinningAndLessThanTheTimeHeld) {
    const auto analysed = uploads(HostKind::pageable, 8_MiB, 1ms).calibrated().analysed();
    const auto& costs = analysed.recording->subject->costs;
    const Nanos expected = 100 * (1ms - costs.on_the_link(Direction::h2d, 8_MiB)) - costs.allocating(8_MiB);
    EXPECT_NEAR(as_double(analysed.recording->findings.found.at(0).saving.value()) / as_double(expected), 1,
                0.02);
}

TEST(Comparison, AFindingThatOnlySlipsUnderItsThresholdIsNotFixed) {
    const auto status_after = [](const Constructed& later) {
        return analysis::compare(uploads(HostKind::pageable, 8_MiB, 1ms, 5ms).analysed(), later.analysed())
            .findings.at(0)
            .status;
    };
    using Status = analysis::FindingChange::Status;
    EXPECT_EQ(status_after(uploads(HostKind::pageable, 8_MiB, 1ms, 50ms)), Status::unknown);
    EXPECT_EQ(status_after(uploads(HostKind::pinned, 8_MiB, 200us, 50ms)), Status::fixed);
}

TEST(Comparison, ALineThatStillStandsHasNotBecomeOneThatIsLikeIt) {
    const auto copying_at = [](std::uint32_t line) {
        Constructed program;
        const std::map<std::uint32_t, std::string> text{{10, "if (up) copy(device, host, size)"},
                                                        {13, "if (down) copy(host, device, size)"}};
        for (const auto& [number, words] : text) program.add(events::SourceLine{"train.py", number, words});
        program.at(line, text.at(line));
        for (int round = 0; round < 100; ++round)
            program.copy(Direction::h2d, HostKind::pageable, 8_MiB, 1ms).kernel(10us);
        return program.analysed();
    };
    using Status = analysis::FindingChange::Status;
    EXPECT_THAT(analysis::compare(copying_at(10), copying_at(13)).findings,
                testing::Contains(testing::Field(&analysis::FindingChange::status, Status::appeared)));
}

TEST(Frameworks, AreNotToldByTheNameOfTheirEnvironment) {
    trace::Code code;
    const std::string environment = "/envs/torch/";
    const auto python = [&](const std::string& file) {
        return code.frames.add(
            {.function = "f", .file = file, .line = 1, .owner = trace::owner_of_python_file(file)});
    };
    const auto native = [&](const std::string& module) {
        return code.frames.add({.module = module, .owner = trace::owner_of_native_code(module, "")});
    };
    const std::string packages = environment + "lib/python3.12/site-packages/";
    EXPECT_EQ(
        code.make_stack({native(packages + "cuda/bindings/driver.so"), native(environment + "bin/python3"),
                         python(environment + "lib/python3.12/contextlib.py"),
                         python(packages + "numba_cuda/numba/cuda/args.py"), python("step.py")})
            .framework,
        trace::Framework::numba);
}

TEST(Comparison, ALineThatMovedIsStillTheSameSite) {
    const auto comparison = analysis::compare(uploads(HostKind::pageable, 8_MiB, 1ms).analysed(),
                                              uploads(HostKind::pageable, 8_MiB, 1ms, 10us, 57).analysed());
    ASSERT_EQ(comparison.findings.size(), 1U);
    EXPECT_EQ(comparison.findings[0].status, analysis::FindingChange::Status::remains);
    EXPECT_EQ(comparison.after.recording->label(comparison.findings[0].site_after), "train.py:57");
}

}  // namespace
}  // namespace pinscope::test
