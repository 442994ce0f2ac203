// A GPU clock that runs ahead of the CPU's accuses nobody of a race, and hides none.
#include "core/analysis/findings/known_over.hpp"
#include "core/io/native/pinscope_file.hpp"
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

// The advised fixes for CuPy, on an NVIDIA H200 whose uploads seem to end up to 8 us after their waits.
class ClockDrift : public testing::Test {
protected:
    [[nodiscard]] bool has_race(trace::Trace trace) const {
        format::Recording changed = kept;
        changed.trace = std::make_shared<trace::Trace>(std::move(trace));
        return std::ranges::any_of(analysis::analyse(changed).findings.found,
                                   [](const auto& finding) { return finding.id == "host-buffer-race"; });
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
