// Recordings from an NVIDIA H100 of kernels on mapped memory, with the link's counters and without.
#include "core/analysis/recording_analysis.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

enum class Counters : std::uint8_t { kept, lost };

std::vector<analysis::Finding> rereads_in(const std::string& name, Counters counters) {
    format::Recording recording = *format::load({recording_path(name)}).recording;
    auto trace = std::make_shared<trace::Trace>(*recording.trace);
    if (counters == Counters::lost) trace->coarse_link.clear();
    recording.trace = trace;
    return analysis::analyse(recording).findings.found;
}

double passes_of(const analysis::Finding& finding) {
    return std::get<analysis::Factor>(
               std::ranges::find(finding.summary.facts, "passes", &analysis::Fact::name)->value)
        .times;
}

// Its kernel reads each word six times.
TEST(MappedReread, SaysWhetherItsPassesWereMeasuredOrInferred) {
    for (const auto& [name, counters, basis] :
         {std::tuple("mapped-reread-faulty", Counters::kept, "pulling-measured"),
          {"mapped-reread-link", Counters::lost, "pulling-measured"},
          {"mapped-reread-faulty", Counters::lost, "pulling-inferred"}}) {
        const auto found = rereads_in(name, counters);
        ASSERT_EQ(found.size(), 1U) << name;
        EXPECT_EQ(found[0].evidence.at(0).id, basis) << name;
        EXPECT_NEAR(passes_of(found[0]), 6, 0.6) << name;
    }
}

TEST(MappedReread, IsInferredOnlyFromKernelsThatTheLinkCouldHaveHeldUp) {
    EXPECT_EQ(rereads_in("r10_numba_offloaded_heads", Counters::lost).size(), 1U);
    EXPECT_EQ(rereads_in("mapped-reread-by-launches-faulty", Counters::lost).size(), 1U);
    EXPECT_THAT(rereads_in("clean-mapped-read-once-fixed", Counters::lost), IsEmpty());
    EXPECT_THAT(rereads_in("clean-mapped-lookups-fixed", Counters::lost), IsEmpty());
}

TEST(MappedReread, IsOnlyANoteForOneLongKernel) {
    format::Recording recording = *format::load({recording_path("clean-mapped-long-kernel-fixed")}).recording;
    auto trace = std::make_shared<trace::Trace>(*recording.trace);
    trace->coarse_link.clear();
    trace->launches.erase(trace->launches.begin(), trace->launches.end() - 1);
    recording.trace = trace;
    const auto findings = analysis::analyse(recording).findings;
    EXPECT_THAT(findings.found, IsEmpty());
    EXPECT_THAT(findings.notes, ElementsAre(testing::Field(&analysis::Note::id, "may-reread")));
}

}  // namespace
}  // namespace pinscope::test
