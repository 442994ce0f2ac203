#include "tests/support/replays.hpp"

#include "core/analysis/graph/replay.hpp"
#include "core/analysis/time_budget.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {

void expect_faithful(const format::Recording& recording) {
    const analysis::Subject subject(recording);
    const analysis::Schedule schedule(subject);
    analysis::Replay replay(subject, schedule.graph, schedule.threads);
    replay.play({});
    for (std::size_t task = 0; task < schedule.graph.tasks.size(); ++task)
        ASSERT_EQ(replay.ends()[task], schedule.graph.tasks[task].span.end) << "task " << task;

    const auto budget = analysis::budget_of(subject, schedule);
    if (!budget) return;
    Nanos steady{};
    for (const trace::Span span : schedule.steady) steady += span.duration();
    EXPECT_EQ(budget->parts.total(), steady);
    for (const auto part : analysis::all_parts) EXPECT_GE(budget->parts[part], 0ns);
    if (recording.end && recording.merged_files == 1) {
        EXPECT_LE(steady, recording.end->wall_time + 1us);
    }
}

}  // namespace pinscope::test
