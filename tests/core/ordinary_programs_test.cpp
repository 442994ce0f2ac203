// Recordings, from an NVIDIA H100, of programs that use real libraries in the ordinary way. Each holds the
// lines of its program that matter; those of the libraries were taken out.
#include "core/analysis/dependencies.hpp"
#include "core/analysis/recording_analysis.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/support/marks.hpp"

namespace pinscope::test {
namespace {

analysis::RecordingAnalysis ordinary(const std::string& name) {
    return analysis::analyse(*format::load({recording_path("ordinary/" + name)}).recording);
}

std::string source_of(const analysis::RecordingAnalysis& recording, trace::Id<trace::Site> site) {
    const trace::Code& code = recording.trace().code;
    return site ? std::string(trim(code.source_at(code.sites[site]))) : "";
}

/// The text of each finding's line, and whether that is inferred.
std::vector<std::pair<std::string, bool>> blamed_lines(const std::string& name) {
    const auto recording = ordinary(name);
    std::vector<std::pair<std::string, bool>> lines;
    lines.reserve(recording.findings.found.size());
    for (const auto& finding : recording.findings.found)
        lines.emplace_back(source_of(recording, finding.site),
                           recording.trace().code.is_inferred(finding.stack));
    return lines;
}

TEST(OrdinaryPrograms, HaveALineForEveryFinding) {
    using testing::Pair;
    EXPECT_THAT(blamed_lines("act_offload"), ElementsAre(Pair("loss = model(ids, labels=ids).loss", false),
                                                         Pair("loss.backward()", true)));
    EXPECT_THAT(blamed_lines("jax_train"), ElementsAre(Pair("p, s, loss = step(p, s, x, labels[at])", true)));
    EXPECT_THAT(blamed_lines("notebook"), ElementsAre(Pair("x = batch.cuda()", false)));
    EXPECT_THAT(blamed_lines("frames"), ElementsAre(Pair("copy(din.data().get(), in.data(), n);", false),
                                                    Pair("copy(out.data(), dout.data().get(), n);", false)));
}

TEST(OrdinaryPrograms, ShowWhatTheHostDidWhileTheGpuIdled) {
    const auto idle_inside = [](const std::string& name, const std::string& function) {
        const auto recording = ordinary(name);
        Nanos idle{};
        for (const auto& gap : *recording.gaps) {
            if (gap.inside && recording.trace().code.frames[gap.inside].function == function)
                idle += gap.idle;
        }
        return idle;
    };
    EXPECT_GT(idle_inside("lit_train", "__next__"), 1s);
    EXPECT_GT(idle_inside("ckpt", "save"), 1s);
}

TEST(OrdinaryPrograms, ACaptureHoldsItsElevenStepsAndNoOthers) {
    for (const char* name : {"steps-profiler-api", "steps-range"}) {
        const auto recording = ordinary(name);
        EXPECT_TRUE(recording.recording().is_complete());
        EXPECT_EQ(recording.trace().copies.size(), 2U * 11);
        EXPECT_EQ(recording.trace().launches.size(), 2U * 11);
    }
}

// The order is worked out from the calls alone, so the GPU's own times can refute it.
TEST(OrdinaryPrograms, RanInTheOrderThatTheirCallsGive) {
    std::size_t edges = 0;
    std::size_t waits = 0;
    for (const char* name : {"jax_train", "lit_train", "heat2011", "offload", "../orders"}) {
        const auto traced = format::load({recording_path(std::string("ordinary/") + name)}).recording->trace;
        for (const auto& work : analysis::work_by_process(*traced)) {
            const auto found = analysis::dependencies_of(*traced, work);
            const auto is_refuted = [&](const auto& edge) {
                return work.ops[edge.before].span.end > work.ops[edge.after].span.start + 2us;
            };
            const auto returned_early = [&](const auto& awaited) {
                return work.ops[awaited.op].span.end >
                       traced->calls[awaited.wait].span.end + analysis::clock_error;
            };
            EXPECT_EQ(std::ranges::count_if(found.edges, is_refuted), 0) << name;
            EXPECT_EQ(std::ranges::count_if(found.awaited, returned_early), 0) << name;
            edges += found.edges.size();
            waits += found.awaited.size();
        }
    }
    EXPECT_GT(edges, 1000U);
    EXPECT_GT(waits, 1000U);
}

}  // namespace
}  // namespace pinscope::test
