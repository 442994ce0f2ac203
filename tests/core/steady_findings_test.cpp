// A program has the same findings on a fast host and a slow one.
#include <fmt/format.h>

#include "core/io/native/pinscope_file.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> ids_in(const format::Recording& recording) {
    const auto analysed = analysis::analyse(recording);
    std::vector<std::string> ids;
    ids.reserve(analysed.findings.found.size());
    for (const auto& finding : analysed.findings.found) ids.push_back(finding.id);
    return ids;
}

format::Recording kept(const std::string& name) {
    return *format::load({recording_path(name)}).recording;
}

// From an NVIDIA H200 whose host takes nearly twice as long over a step as the other recording's.
TEST(SteadyFindings, NameReadsInALoopThatLaunchesSlowly) {
    EXPECT_THAT(ids_in(kept("c02_torch_adaptive_optimizer-slow-host")),
                ElementsAre("sync-readback", "sync-readback"));
}

TEST(SteadyFindings, NameReadsThatCostLittleMoreThanALaunch) {
    for (const char* late : {"0us", "2ms"}) {
        const Simulated run(
            fmt::format("main: 2000*(kernel 2us late={}, work 2us, down 4 pinned, work 140us)", late));
        EXPECT_THAT(ids_in(run.recording()), ElementsAre("sync-readback")) << late;
    }
}

TEST(SteadyFindings, DoNotNameReadsWhoseTimeALoaderWouldTakeOver) {
    const Simulated run("main: 100*(begin step#, load 5ms, 100*(kernel 2us, down 4 pinned), end)");
    EXPECT_THAT(ids_in(run.recording()), IsEmpty());
}

TEST(SteadyFindings, LeaveOneSmallCopyBesideASpareBlockToPinnedUnused) {
    format::Recording recording = kept("pinned-unused-faulty");
    auto slower = std::make_shared<trace::Trace>(*recording.trace);
    trace::Copy& copy = slower->copies.at(0);
    copy.span.end += 2ms;
    slower->calls[copy.call].span.end += 2ms;
    recording.trace = slower;
    EXPECT_THAT(ids_in(recording), ElementsAre("pinned-unused"));

    copy.bytes = slower->blocks[{0}].bytes = 64_MiB;
    slower->calls[copy.call].span.end = copy.span.end += 10ms;
    EXPECT_THAT(ids_in(recording), ElementsAre("pageable-transfer", "pinned-unused"));
}

}  // namespace
}  // namespace pinscope::test
