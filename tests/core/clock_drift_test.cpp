// A GPU clock that runs ahead of the CPU's accuses nobody of a race, and hides none.
#include "core/analysis/findings/known_over.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

using namespace std::chrono_literals;

trace::Trace ahead_by(trace::Trace trace, Nanos lead) {
    const auto move = [&](auto& work) { work.span = {work.span.start + lead, work.span.end + lead}; };
    std::ranges::for_each(trace.copies, move);
    std::ranges::for_each(trace.launches, move);
    return trace;
}

bool has_race_in(const format::Recording& recording) {
    return std::ranges::any_of(analysis::analyse(recording).findings.found,
                               [](const auto& finding) { return finding.id == "host-buffer-race"; });
}

// The advised fixes for CuPy, on an NVIDIA H200 whose uploads seem to end up to 8 us after their waits.
class ClockDrift : public testing::Test {
protected:
    [[nodiscard]] bool has_race(trace::Trace trace) const {
        format::Recording changed = kept;
        changed.trace = std::make_shared<trace::Trace>(std::move(trace));
        return has_race_in(changed);
    }

    const format::Recording kept = *format::load({recording_path("fixes-cupy-drifting-clock")}).recording;
};

TEST_F(ClockDrift, MakesNoRaceOfAnUploadThatWasWaitedFor) {
    EXPECT_FALSE(has_race(*kept.trace));
    EXPECT_FALSE(has_race(ahead_by(*kept.trace, 300us)));
}

TEST_F(ClockDrift, IsAllowedForWhereWaitsNameNothing) {
    trace::Trace unnamed = *kept.trace;
    unnamed.targets.clear();
    EXPECT_FALSE(has_race(unnamed));
    EXPECT_TRUE(has_race(ahead_by(unnamed, 300us)));
}

TEST(KnownOver, ClearsAReleaseOnlyAfterAWaitForTheCopysStream) {
    using trace::CallKind;
    constexpr trace::Address address = 0x10000;
    constexpr std::uint32_t block = 1;
    constexpr std::uint32_t copying = 7;
    for (const std::uint32_t awaited : {copying, copying + 1}) {
        Constructed program;
        program.add(events::BlockPinned{program.call_at(1ms, CallKind::pin), block, address, 1_MiB,
                                        trace::Flavour::pinned});
        const auto copy = program.call_at(2ms, CallKind::async_copy);
        program.add(events::CopyRequest{copy, address, 0x7000000, 1_MiB, block})
            .add(events::Copy{
                {copy, {10ms, 11ms}, 0, copying}, 1_MiB, trace::Direction::h2d, trace::HostKind::pinned});
        program.call_at(3ms, CallKind::wait);
        program.add(events::CallTarget{.stream = awaited});
        program.add(events::BlockReleased{program.call_at(4ms, CallKind::unpin), block});
        EXPECT_EQ(has_race_in(*program.document().recording), awaited != copying) << awaited;
    }
}

TEST(KnownOver, TakesOnlyAWaitThatNamesTheCopy) {
    const std::map<std::string, bool> is_told{
        {"up 8M pinned async on=1, sync on=1", true},
        {"up 8M pinned async on=1, sync", true},
        {"up 8M pinned async on=1, record e on=1, await e", true},
        {"record e on=1, up 8M pinned async on=1, await e", false},
        {"up 8M pinned async on=1, record e on=2, await e", false},
        {"up 8M pinned async on=1, sync on=2", false},
        {"sync on=1, up 8M pinned async on=1", false},
    };
    for (const auto& [actions, expected] : is_told) {
        const Simulated run("main: " + actions);
        const trace::Trace trace = ahead_by(*run.recording().trace, 1s);
        const trace::Copy& copy = trace.copies.at(0);
        EXPECT_EQ(analysis::KnownOver(trace).time_of(copy) < copy.span.start, expected) << actions;
    }
}

}  // namespace
}  // namespace pinscope::test
