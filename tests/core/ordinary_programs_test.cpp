// Recordings, from an NVIDIA H100, of programs that use real libraries in the ordinary way. Each holds the
// lines of its program that matter; those of the libraries were taken out.
#include "core/analysis/graph/issue_order.hpp"
#include "core/analysis/graph/stream_order.hpp"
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
    EXPECT_THAT(blamed_lines("act_offload"), ElementsAre(Pair("loss = model(ids, labels=ids).loss", false)));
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

/// By how much each piece of work began, and each wait returned, before the end of what the calls put first.
struct Leads {
    std::vector<Nanos> of_work;
    std::vector<Nanos> of_waits;
};

// Not through build_graph, which drops what the times refute.
void add_leads(const analysis::Subject& subject, Leads& leads) {
    using analysis::Edge;
    const auto& trace = subject.trace();
    analysis::DependencyGraph graph;
    analysis::StreamOrder order(trace, graph);
    const auto add_work = [&](const auto& op, const trace::CallTarget* target) {
        const auto stream = target != nullptr && target->stream ? target->stream : stream_of(trace, op);
        std::vector<Edge> causes;
        order.add_causes(stream, op.span.start, causes);
        for (const Edge& edge : causes) {
            if (edge.kind != Edge::Kind::stream)
                leads.of_work.push_back(graph[edge.from].span.end - op.span.start);
        }
        order.put(stream, graph.add({.span = op.span}, causes, op.span.start));
    };
    const auto issued = analysis::issue_order(trace, subject.work);
    auto work = issued.work.begin();
    for (const auto id : issued.calls) {
        const trace::Call& call = trace.calls[id];
        const trace::CallTarget* target = trace.target_of(id);
        for (; work != issued.work.end() && (!work->call || work->call == id); ++work)
            add_work(subject.work[work->process.index].ops[work->op], target);
        if (target == nullptr) continue;
        if (call.kind == trace::CallKind::event_record) order.record_event(id, target->stream);
        if (call.kind == trace::CallKind::stream_wait) order.wait_for_event(target->stream, target->event);
        if (call.kind != trace::CallKind::wait) continue;
        if (const auto awaited = order.named_by(call, target))
            leads.of_waits.push_back(graph[awaited].span.end - call.span.end);
    }
}

// The order is worked out from the calls alone, so the GPU's own times can refute it.
TEST(OrdinaryPrograms, RanInTheOrderThatTheirCallsGive) {
    Leads leads;
    for (const char* name : {"jax_train", "lit_train", "heat2011", "offload", "../orders"})
        add_leads(
            analysis::Subject(*format::load({recording_path(std::string("ordinary/") + name)}).recording),
            leads);
    ASSERT_GT(leads.of_work.size(), 1000U);
    ASSERT_GT(leads.of_waits.size(), 1000U);
    EXPECT_LE(std::ranges::max(leads.of_work), 2us);
    EXPECT_LE(std::ranges::max(leads.of_waits), analysis::clock_error);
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
