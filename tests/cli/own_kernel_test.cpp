// tests/gpu builds this too, with ON_THE_GPU, and then the kernels really run.
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class OwnKernel : public testing::Test {
protected:
    using Words = std::vector<std::string>;

#ifdef ON_THE_GPU
    void SetUp() override { SKIP_IF(why_no_gpu()); }
    Environment environment;
#else
    void SetUp() override { SKIP_IF(why_no_measuring()); }
    Environment environment = fake_gpu();
#endif

    [[nodiscard]] Finished lab(
        Words words, const std::string& source = source_path("tests/programs/own_kernels.cu")) const {
        words.insert(words.begin(), {"lab", "--source", source, "--format", "json"});
        if (std::ranges::count(words, "-s") == 0) words.insert(words.end(), {"-s", "100000"});
        if (std::ranges::count(words, "-m") == 0) words.insert(words.end(), {"-m", "pinned,mapped"});
        return run_pinscope(words, environment);
    }

    static std::vector<std::string> outcomes(const Finished& result) {
        EXPECT_EQ(result.status, 0) << result.err;
        const Json report = result.json();
        std::vector<std::string> rows;
        for (const Json& row : report["lab"])
            rows.push_back(row["observed"].dump() + (row["verified"] == true ? " ok" : " wrong"));
        return rows;
    }

    void expect_refused(const Words& words, const std::string& cause) const {
        const Finished result = lab(words);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }

    static Words scale_with(Words more = {}) {
        more.insert(more.end(),
                    {"--entry", "scale", "-a", "in:float", "-a", "out:float", "-a", "count:size_t"});
        return more;
    }

    const std::vector<std::string> both_right{R"("pinned" ok)", R"("mapped" ok)"};
    Scratch scratch;
};

TEST_F(OwnKernel, RunsInEveryModeWithGuessedArguments) {
    const Finished result = lab({"--entry", "scale", "-m", "all"});
    EXPECT_THAT(result.err, HasSubstr("--arg in:float --arg inout:float --arg count:uint64"));
    EXPECT_THAT(outcomes(result), AllOf(testing::SizeIs(9), testing::Each(testing::EndsWith(" ok"))));
    const Json report = result.json();
    EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("was asked to be")));
    EXPECT_EQ(report["lab"][0]["kernel"], "own_kernels.cu:scale");
    EXPECT_EQ(report["lab"][0]["payload_bytes"], 300000);
    const Json& facts = report["lab_runs"][0]["kernels"].at(0);
    EXPECT_GT(facts["registers"], 4);
    EXPECT_THAT(facts["instructions"].get<int>(), AllOf(testing::Gt(10), testing::Lt(40)));
    EXPECT_THAT(facts["ptx"], HasSubstr("st.global"));
    EXPECT_THAT(facts["warnings"], IsEmpty());
}

TEST_F(OwnKernel, OverlapsInPiecesOnlyIfTheResultStaysTheSame) {
    const Json cut = lab(scale_with({"-m", "overlapped", "-s", "6500004"})).json()["lab"].at(0);
    EXPECT_EQ(cut["verified"], true);
    EXPECT_EQ(cut["launches"], 3);
    EXPECT_EQ(cut["copies"], 6);
    const Json report = lab({"--entry", "numbered", "-m", "pinned,overlapped"}).json();
    EXPECT_EQ(report["lab"].size(), 1U);
    EXPECT_THAT(report["lab_runs"][0]["skipped"].at(0)["why"], HasSubstr("gives another result"));
}

TEST_F(OwnKernel, AStructOfBuffersIsGuessedAndPassed) {
    const Finished result = lab({"--entry", "packed", "-m", "pinned,overlapped"});
    EXPECT_THAT(result.err, HasSubstr("--arg 'struct{in:float,inout:float,count:uint64}'"));
    EXPECT_THAT(outcomes(result), ElementsAre(R"("pinned" ok)", R"("pinned" ok)"));
    EXPECT_THAT(outcomes(lab({"--entry", "packed", "-m", "mapped"})), ElementsAre(R"("mapped" ok)"));
    expect_refused({"--entry", "packed", "-a", "struct{in,out}"}, "argument 1 of packed has 24 bytes");
}

TEST_F(OwnKernel, ABufferWithItsOwnModeDoesNotColourThePoint) {
    const Finished result =
        lab({"--entry", "scale", "-a", "in:float", "-a", "inout:float:pageable", "-a", "count:uint64"});
    EXPECT_EQ(outcomes(result), both_right);
    EXPECT_EQ(result.json()["lab"][1]["copies"], 2);
}

TEST_F(OwnKernel, ABufferCanBeBoundToAGlobalPointer) {
    EXPECT_EQ(
        outcomes(lab({"--entry", "through_global", "-a", "inout:float@my_array", "-a", "count:uint64"})),
        both_right);
    expect_refused({"--entry", "through_global", "-a", "inout:float@other", "-a", "count:uint64"},
                   "no global 'other'");
}

TEST_F(OwnKernel, PrintedTextIsShownForOnePass) {
    EXPECT_EQ(lab({"--entry", "chatty"}).json()["lab"].at(1)["printed"], "25000 elements\n");
}

TEST_F(OwnKernel, RemovedWorkAndOutputsThatDifferAreReported) {
    EXPECT_THAT(lab({"--entry", "lazy"}).json()["notes"].dump(),
                AllOf(HasSubstr("removed the work of lazy"), HasSubstr("left its argument 2")));
    const Json report = lab({"--entry", "unsteady"}).json();
    EXPECT_EQ(report["lab"].at(0)["verified"], false);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("element 0 of argument 2"));
}

TEST_F(OwnKernel, ABufferThatTheCompiledKernelIgnoresIsNamed) {
    const std::string source = scratch.write(
        "k.cu",
        R"(extern "C" __global__ void scale(float* in, float* out, size_t n) { float unused = *in; *out = 1; })");
    EXPECT_THAT(lab({}, source).json()["lab_runs"][0]["kernels"][0]["warnings"],
                ElementsAre(HasSubstr("never uses its argument 1")));
}

TEST_F(OwnKernel, AWrongCallIsExplainedBeforeAnythingRuns) {
    expect_refused({}, "scale, through_global");
    expect_refused({"--entry", "scal", "-a", "in"}, "no kernel 'scal'");
    expect_refused({"--entry", "scale", "-a", "in"},
                   "takes 3 arguments (of 8, 8, 8 bytes), and 1 is described");
    expect_refused({"--entry", "scale", "-a", "in", "-a", "out", "-a", "count:int"},
                   "argument 3 of scale has 8 bytes");
    expect_refused(scale_with({"--block", "64,64"}), "4096 threads");
}

TEST_F(OwnKernel, ACompileErrorNamesItsLine) {
    const Finished result =
        lab({}, scratch.write("bäd.cu", "__global__ void k(float* a) {\r\n  a[0] = missing;\r\n}\r\n"));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("bäd.cu(2): error"));
}

TEST_F(OwnKernel, AFaultOrATimeLimitEndsTheRunAndTheNextWorks) {
    const Finished fault = lab({"--entry", "faulty"});
    EXPECT_EQ(fault.status, 3);
    EXPECT_THAT(fault.err, HasSubstr("check its indices"));
    const Finished slow = lab({"--entry", "slow", "--time-limit", "200ms"});
    EXPECT_EQ(slow.status, 3);
    EXPECT_THAT(slow.err, HasSubstr("time limit of 200 ms"));
    EXPECT_EQ(outcomes(lab(scale_with())), both_right);
}

TEST_F(OwnKernel, CompiledCodeRunsUnlessItIsForAnotherGpu) {
    const std::string capability = lab(scale_with()).json()["lab_runs"][0]["machine"]["compute_capability"];
    if (capability != "9.0") GTEST_SKIP() << "the test's binaries are for sm_90";
    for (const char* file : {"own_kernels.90.cubin", "own_kernels.90.fatbin"}) {
        const Finished result = lab(scale_with(), built("tests/bin/") + file);
        EXPECT_EQ(outcomes(result), both_right) << file;
        EXPECT_GT(result.json()["lab_runs"][0]["kernels"].at(0)["instructions"], 10) << file;
    }
    EXPECT_THAT(lab(scale_with(), built("tests/bin/own_kernels.75.cubin")).err,
                HasSubstr("is for sm_75, and this GPU is sm_90"));
    const std::string cubin = read_file(built("tests/bin/own_kernels.90.cubin"));
    EXPECT_THAT(lab(scale_with(), scratch.write("cut.cubin", cubin.substr(0, 900))).err,
                HasSubstr("cut off"));
    EXPECT_THAT(lab(scale_with(), "/bin/sh").err, HasSubstr("not a cubin"));
}

TEST_F(OwnKernel, EveryBuiltInKernelIsAStartingPoint) {
    for (const char* name : {"upload", "download", "both-ways", "index", "saxpy", "reduce", "stencil",
                             "strided", "gather", "reuse", "latency"}) {
        const Finished result = lab({"-m", "mapped"}, name);
        EXPECT_THAT(outcomes(result), ElementsAre(R"("mapped" ok)")) << name;
        EXPECT_THAT(result.json()["notes"].dump(), Not(HasSubstr("argument"))) << name;
    }
}

TEST_F(OwnKernel, ASavedSetUpRunsAgainAndResultsReopen) {
    const std::string setup = scratch / "scale.json";
    const Finished first = lab(scale_with({"--save-setup", setup, "-o", scratch / "run.pinscope"}));
    EXPECT_EQ(outcomes(run_pinscope({"lab", "--setup", setup, "--format", "json"}, environment)), both_right);
    EXPECT_EQ(run_pinscope({"report", scratch / "run.pinscope", "--format", "json"}).json(), first.json());
}

#ifdef ON_THE_GPU
TEST_F(OwnKernel, PtxIsAssembledOrItsErrorHasALine) {
    const std::string ptx = built("tests/bin/own_kernels.75.ptx");
    EXPECT_EQ(outcomes(lab(scale_with(), ptx)), both_right);
    EXPECT_THAT(lab(scale_with(), scratch.write("bad.ptx", read_file(ptx) + "nonsense;\n")).err,
                HasSubstr("line "));
}

TEST_F(OwnKernel, CompilingRefusesAnUnknownEntryAndOptionsThatItWouldIgnore) {
    const Finished typo =
        run_pinscope({"lab", "--source", "saxpy", "--compile", "--entry", "saxp"}, environment);
    EXPECT_EQ(typo.status, 2);
    EXPECT_THAT(typo.err, HasSubstr("saxpy_kernel"));
    expect_refused({"--compile"}, "--format");
}

TEST_F(OwnKernel, ATemplateRunsByItsArguments) {
    const std::string source = scratch.write(
        "t.cu", "template <class T> __global__ void fill(T* a, T value) { a[threadIdx.x] = value; }");
    EXPECT_EQ(
        outcomes(lab({"--entry", "fill<int>", "--grid", "1", "-a", "out:int[256]", "-a", "scalar:int=-7"},
                     source)),
        both_right);
}
#else
TEST_F(OwnKernel, CompilingNeedsNoGpuButNeedsNvrtc) {
    environment = fake_gpu("no-device");
    const Words words{"lab",       "--source", source_path("tests/programs/own_kernels.cu"),
                      "--compile", "--entry",  "lazy"};
    EXPECT_THAT(run_pinscope(words, environment).out,
                AllOf(HasSubstr("3 instructions"), HasSubstr(".entry lazy"), Not(HasSubstr("scale"))));
    environment["PINSCOPE_NVRTC"] = scratch / "none.so";
    const Finished without = run_pinscope(words, environment);
    EXPECT_EQ(without.status, 3);
    EXPECT_THAT(without.err, HasSubstr("NVRTC was not found"));
    EXPECT_THAT(run_pinscope({"doctor"}, environment).out, HasSubstr("NVRTC was not found"));
}
#endif

}  // namespace
}  // namespace pinscope::test
