#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include "core/analysis/gpu_links.hpp"
#include "core/io/import/open.hpp"
#include "tests/import/fixtures.hpp"

namespace pinscope::test {
namespace {

/// A PyTorch trace. Times are in microseconds.
struct Kineto {
    Kineto& add(const std::string& category, const std::string& name, int start, int duration,
                const Json& arguments = Json::object()) {
        document["traceEvents"].push_back({{"ph", "X"},
                                           {"cat", category},
                                           {"name", name},
                                           {"pid", 1},
                                           {"tid", 1},
                                           {"ts", start},
                                           {"dur", duration},
                                           {"args", arguments}});
        return *this;
    }
    Kineto& call(const std::string& name, int start, int duration) {
        return add("cuda_runtime", name, start, duration, {{"correlation", start}});
    }
    Kineto& copy(const std::string& name, int start, int duration, Bytes bytes, int device = 0) {
        return add("gpu_memcpy", name, start + 1, duration,
                   {{"correlation", start}, {"bytes", bytes.count}, {"device", device}});
    }
    Kineto& upload(int start) {
        return call("cudaMemcpyAsync", start, 10).copy("Memcpy HtoD (Pinned -> Device)", start, 5, 1_KiB);
    }
    [[nodiscard]] Json report() const { return report_of(document.dump()); }

    Json document = Json::object();
};

std::string nsys_with(const std::string& more) {
    return database_from(read_file(source_path("tests/import/fixtures/nsys.sql")) + more);
}

TEST(Directions, RocmsAreThoseOfItsCalls) {
    Kineto trace;
    for (const int kind : {1, 2, 3}) {
        trace
            .add("cuda_runtime", "hipMemcpyAsync", 100 * kind, 9,
                 {{"correlation", 100 * kind}, {"kind", std::to_string(kind)}})
            .copy("Memcpy DtoD (Device -> Device)", 100 * kind, 5, 1_KiB);
    }
    EXPECT_THAT(transfers_in(trace.report()),
                ElementsAre("h2d unknown 1 1024 5000", "d2h unknown 1 1024 5000", "d2d none 1 1024 5000"));
}

TEST(Directions, IntelsAreInItsLetters) {
    Kineto trace;
    int start = 0;
    for (const char* name :
         {"M2D (MEMORY(Unknown) -> DEVICE)", "H2D (HOST -> DEVICE)", "D2M", "D2D (DEVICE -> DEVICE)"}) {
        start += 100;
        trace.add("xpu_runtime", "urEnqueueUSMMemcpy", start, 9, {{"correlation", start}})
            .copy(std::string("Memcpy ") + name, start, 5, 1_KiB);
    }
    EXPECT_THAT(transfers_in(trace.report()),
                ElementsAre("h2d pageable 1 1024 5000", "h2d pinned 1 1024 5000", "d2h pageable 1 1024 5000",
                            "d2d none 1 1024 5000"));
    EXPECT_EQ(trace.report()["recording"]["sites"].at(0)["held_ns"], 9000);
}

TEST(CopiesWithNoCall, AreJudgedOrListedAsNotEvaluated) {
    Kineto trace;
    trace.upload(10);
    for (int round = 1; round <= 40; ++round) {
        trace.copy("Memcpy HtoD (Pageable -> Device)", round * 10'000, 8000, 64_MiB)
            .copy("Memcpy DtoH (Device -> Pinned)", round * 10'000 + 9000, 2, 4_B);
    }
    const Json report = trace.report();
    EXPECT_EQ(report["findings"].at(0)["id"], "pageable-transfer");
    EXPECT_THAT(report["findings"][0]["saving_ns"].get<double>(),
                AllOf(testing::Gt(150e6), testing::Lt(320e6)));
    EXPECT_THAT(report["not_evaluated"].dump(), HasSubstr("40 of the copies"));
}

TEST(CutByItsProducer, IsToldByItsLogItsCallsOrItsSteps) {
    const auto is_complete_after = [](const std::function<void(Kineto&)>& ending) {
        Kineto trace;
        for (int step = 0; step < 5; ++step)
            trace.add("user_annotation", fmt::format("ProfilerStep#{}", step), step * 1000, 900)
                .upload(step * 1000 + 10);
        ending(trace);
        return trace.report()["source"]["complete"].get<bool>();
    };
    const auto add_calls = [](Kineto& trace, int start) {
        for (int call = 0; call < 6; ++call) trace.call("cudaMemcpyAsync", start + call, 1);
    };
    EXPECT_FALSE(is_complete_after([](Kineto& trace) {
        trace.document["WARNING"] = {"Exceeded max GPU buffer count (33 > 32) - terminating tracing"};
    }));
    EXPECT_FALSE(is_complete_after(
        [&](Kineto& trace) { add_calls(trace, 4100), trace.call("cudaDeviceSynchronize", 4200, 5); }));
    EXPECT_FALSE(is_complete_after([](Kineto& trace) {
        trace.add("user_annotation", "ProfilerStep#5", 5000, 900)
            .add("user_annotation", "ProfilerStep#6", 6000, 900);
    }));
    // A window that closes on queued work, the empty step at the end, and a capture.
    EXPECT_TRUE(is_complete_after([&](Kineto& trace) { add_calls(trace, 4100); }));
    EXPECT_TRUE(
        is_complete_after([](Kineto& trace) { trace.add("user_annotation", "ProfilerStep#5", 5000, 1); }));
    EXPECT_TRUE(is_complete_after([&](Kineto& trace) {
        add_calls(trace, 4100),
            trace.call("cudaGraphInstantiate", 4150, 5).call("cudaDeviceSynchronize", 4200, 5);
    }));
}

TEST(TheGpuThatWasUsed, IsNamedAndPriced) {
    Kineto trace;
    trace.document["deviceProperties"] = Json::parse(
        R"([{"id": 0, "name": "Tesla T4"}, {"id": 1, "name": "NVIDIA H100"}, {"id": 2, "name": "Tesla T4"}])");
    trace.call("cudaMemcpy", 10, 900).copy("Memcpy HtoD (Pageable -> Device)", 10, 800, 8_MiB, 1);
    EXPECT_THAT(trace.report()["recording"]["savings_basis"], HasSubstr("PCIe 5 x16"));

    const Json report = report_of(nsys_with(R"(CREATE TABLE TARGET_INFO_GPU (id, name);
        INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA H100'), (1, 'Tesla T4'), (2, 'NVIDIA H100');
        CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid); INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 10), (2, 1, 11);)"));
    EXPECT_THAT(report["recording"]["savings_basis"], HasSubstr("PCIe 3 x16"));
    EXPECT_THAT(report["notes"].dump(), HasSubstr("Tesla T4 and NVIDIA H100"));
}

TEST(TheGpuThatWasUsed, HasTheLinkOfItsFamily) {
    const std::map<std::string, std::string> links{{"NVIDIA GeForce RTX 5090", "5 x16"},
                                                   {"NVIDIA GeForce RTX 5060 Ti", "5 x8"},
                                                   {"NVIDIA RTX 2000 Ada Generation", "4 x8"},
                                                   {"NVIDIA RTX 5000 Ada Generation", "4 x16"},
                                                   {"Quadro RTX 5000", "3 x16"},
                                                   {"NVIDIA RTX A4000", "4 x16"},
                                                   {"NVIDIA GeForce RTX 2080 Ti", "3 x16"},
                                                   {"NVIDIA GeForce RTX 4090", "4 x16"},
                                                   {"NVIDIA H100 80GB HBM3", "5 x16"},
                                                   {"NVIDIA GB200", "5 x16"},
                                                   {"NVIDIA A100-SXM4-40GB", "4 x16"},
                                                   {"Tesla V100-SXM2-16GB", "3 x16"},
                                                   {"Tesla T4", "3 x16"},
                                                   {"NVIDIA L40S", "4 x16"},
                                                   {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "5 x16"},
                                                   {"", "4 x16"}};
    for (const auto& [name, link] : links)
        EXPECT_EQ(analysis::usual_link_of(name).label(), "PCIe " + link) << name;
}

TEST(Nsys, AGraphIsWorkAndWarningsArePassedOn) {
    const Json report = report_of(nsys_with(R"(
        CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, correlationId, globalPid, graphId);
        INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (4000, 5090, 1, 7, 6, 11 << 24, 1);
        CREATE TABLE DIAGNOSTIC_EVENT (severity, text);
        INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'Not all CUDA events might have been collected.'), (1, 'CUDA injection initialized.');)"));
    EXPECT_EQ(report["kernel_count"], 2);
    EXPECT_THAT(report["recording"]["sites"].dump(), HasSubstr(R"("waiting_ns":90)"));
    EXPECT_THAT(report["notes"].dump(), AllOf(HasSubstr("--cuda-graph-trace=node"), HasSubstr("Not all CUDA"),
                                              Not(HasSubstr("injection"))));
    EXPECT_EQ(report["source"]["complete"], true);
}

TEST(Nsys, EachFileHasItsOwnStart) {
    const Scratch scratch;
    std::vector<std::filesystem::path> files;
    for (const int second : {0, 5}) {
        files.emplace_back(scratch.write(
            std::to_string(second),
            nsys_with(fmt::format("CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs); INSERT INTO "
                                  "TARGET_INFO_SESSION_START_TIME VALUES (179000000{}000000000);",
                                  second))));
    }
    EXPECT_EQ(import::open(files).recording->trace->extent()->duration(), 5s + 6920ns);
}

TEST(Nsys, RowsInTheWriteAheadLogAreReadAndNothingIsTouched) {
    const Scratch scratch;
    const std::string path = scratch.write("run.sqlite", fixture("nsys.sql"));
    sqlite3* writer = nullptr;
    sqlite3_open(path.c_str(), &writer);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> owner(writer, sqlite3_close);
    sqlite3_exec(writer,
                 "PRAGMA journal_mode = WAL; INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT * FROM "
                 "CUPTI_ACTIVITY_KIND_MEMCPY",
                 nullptr, nullptr, nullptr);
    const std::string before = read_file(path) + read_file(path + "-wal");
    EXPECT_EQ(import::open({path}).recording->trace->copies.size(), 8U);
    EXPECT_EQ(read_file(path) + read_file(path + "-wal"), before);
    EXPECT_THAT(report_of(gzipped(read_file(path)))["notes"].dump(), HasSubstr("write-ahead log"));
}

TEST(Nvprof, TheDriversPinningAndWaitsAndGraphLaunchesHaveTheirNames) {
    const Json report =
        report_of(database_from(read_file(source_path("tests/import/fixtures/nvprof.sql")) + R"(
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (311, 1650000000000001150, 1650000000000001160, 4, 1, 3);
        CREATE TABLE CUPTI_ACTIVITY_KIND_DRIVER (cbid, start, end, processId, threadId, correlationId);
        INSERT INTO CUPTI_ACTIVITY_KIND_DRIVER VALUES (294, 1, 2, 4, 1, 11), (379, 3, 4, 4, 1, 12), (302, 5, 6, 4, 1, 13), (440, 7, 8, 4, 1, 14);)"));
    for (const char* name : {"cudaGraphLaunch", "cuMemAllocHost", "cuMemHostRegister", "cuMemHostUnregister",
                             "cuStreamSynchronize"})
        EXPECT_THAT(report["recording"]["calls"].dump(), HasSubstr(name));
}

TEST(TheSameRunTwice, CountsOnceHoweverItWasSaved) {
    const Scratch scratch;
    const std::string trace = fixture("kineto.json");
    const std::string own = read_file(recording_path("pin-churn-faulty"));
    for (const auto& [whole, again] : {std::pair{trace, trace},
                                       {trace, gzipped(trace)},
                                       {trace, trace.substr(0, trace.size() - 3)},
                                       {fixture("nsys.sql"), fixture("nsys.sql")},
                                       {own, gzipped(own)},
                                       {own, own.substr(0, own.size() - 1)}}) {
        const std::string first = scratch.write("first", again);
        const std::string second = scratch.write("second", whole);
        const Json report = run_pinscope({"report", first, second, "--format", "json"}).json();
        EXPECT_EQ(report["transfers"], report_of(whole)["transfers"]);
        EXPECT_EQ(report["source"]["complete"], true);
        EXPECT_THAT(report["notes"].dump(), HasSubstr("holds the same run"));
    }
}

TEST(TheSameRunTwice, CountsOnceInAnyOrder) {
    const Scratch scratch;
    Kineto trace;
    const std::string first = scratch.write("first", trace.upload(10).upload(50).document.dump());
    std::ranges::reverse(trace.document["traceEvents"].get_ref<Json::array_t&>());
    EXPECT_EQ(
        import::open({first, scratch.write("second", trace.document.dump())}).recording->trace->copies.size(),
        2U);
}

TEST(TheSameRunTwice, IsNotAnotherRankThatDidTheSame) {
    const Scratch scratch;
    Kineto trace;
    trace.upload(10).document["distributedInfo"]["rank"] = 0;
    const std::string first = scratch.write("first", trace.document.dump());
    trace.document["distributedInfo"]["rank"] = 1;
    EXPECT_EQ(
        import::open({first, scratch.write("second", trace.document.dump())}).recording->trace->copies.size(),
        2U);
}

TEST(StandardInput, IsReadForEveryKindAndOnlyOnce) {
    const Scratch scratch;
    const auto piped = [&](const std::string& content, const std::string& words) {
        return Running({.arguments = {"sh", "-c", R"(cat "$1" | "$0" )" + words, built("bin/pinscope"),
                                      scratch.write("input", content)}})
            .finish();
    };
    for (const std::string& content : {gzipped(fixture("kineto.json")), fixture("nsys.sql"),
                                       read_file(recording_path("pin-churn-faulty"))})
        EXPECT_EQ(piped(content, "report - --format json").json(), report_of(content));
    EXPECT_THAT(piped("", "check -").err, HasSubstr("standard input: it is empty"));
    EXPECT_THAT(piped(fixture("kineto.json"), "compare - -").err, HasSubstr("once only"));
}

TEST(AReport, ReplacesNoTraceButAnEarlierReport) {
    const Scratch scratch;
    const std::string input = scratch.write("input.json", fixture("kineto_2021.json"));
    std::string utf16 = "\xFF\xFE";
    for (const char letter : fixture("kineto_2021.json")) utf16 += {letter, '\0'};
    for (const std::string& trace :
         {fixture("kineto.json"), gzipped(fixture("kineto.json")), fixture("nsys.sql"), fixture("nvprof.sql"),
          utf16, Json::parse(fixture("kineto_2021.json"))["traceEvents"].dump(), fixture("browser.json")}) {
        const std::string path = scratch.write("rank0.json", trace);
        EXPECT_EQ(run_pinscope({"report", "-o", path, input}).status, 2) << printable(trace.substr(0, 40));
        EXPECT_EQ(read_file(path), trace);
    }
    for (const char* name : {"r.json", "r.perfetto.json", "r.html", "r.csv"}) {
        for (int round = 0; round < 2; ++round)
            EXPECT_EQ(run_pinscope({"report", input, "-o", scratch / name}).status, 0) << name;
    }
}

}  // namespace
}  // namespace pinscope::test
