// Recordings, from an NVIDIA H100, of programs that use real libraries in the ordinary way. Each holds the
// lines of its program that matter; those of the libraries were taken out.
#include "core/analysis/recording_analysis.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/report/answer.hpp"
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
    using Kind = analysis::Edge::Kind;
    std::map<Kind, std::size_t> counts;
    for (const char* name : {"jax_train", "lit_train", "heat2011", "offload", "../orders"}) {
        const analysis::Subject subject(
            *format::load({recording_path(std::string("ordinary/") + name)}).recording);
        const auto graph = analysis::build_graph(subject);
        std::size_t refuted = 0;
        for (analysis::TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
            for (const auto& edge : graph.edges_into(id)) {
                const bool is_wait = edge.kind == Kind::awaited &&
                                     subject.trace().calls[graph[id].call].kind == trace::CallKind::wait;
                if (!is_wait && edge.kind != Kind::event && edge.kind != Kind::default_stream) continue;
                ++counts[edge.kind];
                refuted += edge.lag < (is_wait ? -analysis::clock_error : -2us) ? 1U : 0U;
            }
        }
        EXPECT_EQ(refuted, 0U) << name;
    }
    EXPECT_GT(counts[Kind::event], 1000U);
    EXPECT_GT(counts[Kind::awaited], 1000U);
}

TEST(OrdinaryPrograms, HaveTheirStepsAndTheirBottleneck) {
    for (const auto& [name, steps, bottleneck] :
         std::initializer_list<std::tuple<const char*, std::size_t, const char*>>{
             {"act_offload", 7, "transfers"},
             {"ckpt", 41, "host"},
             {"frames", 400, "transfers"},
             {"heat2011", 1000, "transfers"},
             {"hf_generate", 152, "launches"},
             {"jax_train", 502, "kernels"},
             {"lit_train", 58, "host"},
             {"notebook", 200, "transfers"},
             {"offload", 21, "transfers"},
             {"steps-profiler-api", 11, "transfers"},
             {"steps-range", 11, "transfers"}}) {
        const auto recording = ordinary(name);
        EXPECT_EQ(recording.steps->all.size(), steps) << name;
        EXPECT_EQ(analysis::name(recording.budget->bottleneck), bottleneck) << name;
    }
}

TEST(OrdinaryPrograms, ThatWaitForTheirLoaderArePromisedNothingForPinning) {
    const auto recording = ordinary("lit_train");
    EXPECT_THAT(recording.findings.found, IsEmpty());
    EXPECT_THAT(report::answer_of(recording), HasSubstr("held up by the data loader"));
}

TEST(OrdinaryPrograms, AreSlowInTheStepsThatSave) {
    const auto recording = ordinary("ckpt");
    std::vector<std::size_t> numbers;
    for (const auto& step : recording.budget->slow_steps) {
        numbers.push_back(step.number);
        EXPECT_THAT(source_of(recording, step.host.value().site), HasSubstr("torch.save"));
    }
    EXPECT_THAT(numbers, ElementsAre(10, 20, 30, 40));
}

}  // namespace
}  // namespace pinscope::test
