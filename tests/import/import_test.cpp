#include <fmt/format.h>

#include <regex>

#include "core/analysis/recording_analysis.hpp"
#include "core/base/text.hpp"
#include "core/io/import/open.hpp"
#include "tests/import/fixtures.hpp"
#include "tests/support/replays.hpp"

namespace pinscope::test {
namespace {

TEST(Import, PyTorchsProfilerToday) {
    const Json report = report_of(fixture("kineto.json"));
    EXPECT_EQ(report["source"], Json::parse(R"({"format": "kineto", "complete": true, "lost_records": 0})"));
    EXPECT_THAT(transfers_in(report),
                ElementsAre("h2d pageable 1 5000000000 1000001", "d2h pinned 1 4 2000"));
    EXPECT_EQ(report["kernel_count"], 1);
    const Json& upload = report["recording"]["sites"].at(0);
    EXPECT_EQ(upload["site"], Json::parse(R"({"file": "träin.py", "line": 7})"));
    EXPECT_THAT(upload["stack"].dump(), AllOf(HasSubstr("aten::to"), Not(HasSubstr("unrelated"))));
    EXPECT_TRUE(report["recording"]["sites"].at(1)["held_ns"].is_null());
    EXPECT_EQ(report["recording"]["processes"].at(0)["rank"], 3);
    EXPECT_THAT(report["not_evaluated"].dump(), HasSubstr("--deep"));
}

TEST(Import, PyTorchsProfilerIn2021) {
    const Json report = report_of(fixture("kineto_2021.json"));
    EXPECT_THAT(transfers_in(report), ElementsAre("h2d pageable 1 4096 701000"));
    EXPECT_EQ(report["kernel_count"], 1);
    EXPECT_EQ(report["recording"]["sites"].at(0)["site"]["line"], 21);
}

TEST(Import, RocmTakesSizesFromItsCallsAndLeavesTheRestUnknown) {
    const Json report = report_of(fixture("kineto_rocm.json"));
    EXPECT_THAT(transfers_in(report), ElementsAre("h2d unknown 1 800 5000", "d2h unknown 1 null 6000"));
    EXPECT_THAT(report["not_evaluated"].dump(), HasSubstr("pageable-transfer"));
}

TEST(Import, ATraceWithNoGpuActivityIsNotReadAsNoTransfers) {
    const Json report = report_of(fixture("kineto_cpu_only.json"));
    EXPECT_THAT(report["recording"]["summary"], HasSubstr("says nothing about transfers"));
    EXPECT_EQ(report["not_evaluated"].size(), 23U);
}

TEST(Import, NsightSystems) {
    const Json report = report_of(fixture("nsys.sql"));
    EXPECT_EQ(report["source"]["format"], "nsys");
    EXPECT_THAT(transfers_in(report), ElementsAre("h2d pageable 1 4500000000 800", "h2d managed 1 4096 20",
                                                  "d2h pinned 1 64 100", "p2p none 1 32 10"));
    std::map<std::string, Json> rows;
    for (const Json& row : report["recording"]["sites"]) rows[row["host_kind"]] = row;
    EXPECT_EQ(rows["pageable"]["held_ns"], 1000);
    EXPECT_EQ(rows["pinned"]["held_ns"], 300);
    EXPECT_THAT(rows["pageable"]["stack"].dump(), HasSubstr("load_batch"));
    EXPECT_EQ(report_of(fixture("nsys_no_memcpy.sql"))["kernel_count"], 1);
    EXPECT_EQ(report_of(gzipped(fixture("nsys.sql"))), report);
}

TEST(Import, Nvprof) {
    const Json report = report_of(fixture("nvprof.sql"));
    EXPECT_EQ(report["source"]["format"], "nvprof");
    EXPECT_THAT(transfers_in(report), ElementsAre("h2d pageable 1 1024 799", "d2h pinned 1 8 3"));
    EXPECT_EQ(report["kernel_count"], 1);
}

TEST(Import, HowATraceWasSavedChangesNothing) {
    const std::string plain = std::regex_replace(fixture("kineto.json"), std::regex("NaN"), "0");
    const Json expected = report_of(plain);
    const Json parsed = Json::parse(plain);
    std::string utf16 = "\xFF\xFE";
    for (const char letter : parsed.dump(-1, ' ', true)) utf16 += {letter, '\0'};
    const std::size_t half = plain.size() / 2;
    for (const std::string& variant :
         {"\xEF\xBB\xBF" + plain, std::regex_replace(plain, std::regex("\n"), "\r\n"), parsed.dump(),
          parsed.dump(4, '\t', true), utf16, gzipped(plain),
          gzipped(plain.substr(0, half)) + gzipped(plain.substr(half)), std::string(9000, '\n') + plain}) {
        EXPECT_EQ(report_of(variant), expected) << printable(variant.substr(0, 40));
    }
    EXPECT_EQ(report_of(parsed["traceEvents"].dump())["recording"]["sites"], expected["recording"]["sites"]);
}

TEST(Import, OtherKindsAreRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> others{
        {fixture("browser.json"), "Chrome trace"},
        {R"({"name": "package"})", "no traceEvents"},
        {"<?xml version=\"1.0\"?>", "Visual Profiler session"},
        {database_from("CREATE TABLE notes (text);"), "not Nsight"},
        {"PK\x03\x04", "zip"},
        {"", "empty"},
        {"[]", "Chrome trace"},
        {"step,loss\n1,2\n", "pinscope reads"}};
    for (const auto& other : others)
        EXPECT_THAT(refusal([&] { report_of(other.first); }), HasSubstr(other.second));
}

TEST(Import, AnNsysReportIsConvertedOrTheCommandIsGiven) {
    const Scratch scratch;
    const std::string report = scratch.write("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025");
    const Finished without = run_pinscope({"report", report}, {{"PATH", scratch.folder()}});
    EXPECT_EQ(without.status, 2);
    EXPECT_THAT(without.err, HasSubstr("nsys export --type sqlite '" + report + "'"));

    const std::string nsys = scratch.write("nsys", "#!/bin/sh\n/bin/cp \"$EXPORTED\" \"$5\"\n");
    std::filesystem::permissions(nsys, std::filesystem::perms::owner_all);
    const Finished with = run_pinscope(
        {"report", report, "--format", "json"},
        {{"PATH", scratch.folder()}, {"EXPORTED", scratch.write("export", fixture("nsys.sql"))}});
    EXPECT_EQ(with.json()["transfers"].size(), 4U);
}

TEST(Import, RanksMergeAndLoadingCanBeCancelled) {
    const Scratch scratch;
    const std::string path = scratch.write("rank.json", fixture("kineto.json"));
    const auto merged = import::open({path, scratch.write("other.json", fixture("kineto_2021.json"))});
    EXPECT_EQ(merged.recording->trace->processes.size(), 2U);
    EXPECT_EQ(merged.recording->trace->copies.size(), 3U);
    EXPECT_THROW(import::open({path}, [](double /*share*/) { throw Cancelled(); }), Cancelled);
}

TEST(Import, RealTracesHaveTheirRightTotals) {
    const char* folder = std::getenv("PINSCOPE_REAL_TRACES");
    if (folder == nullptr)
        GTEST_SKIP() << "PINSCOPE_REAL_TRACES names no folder of traces with a totals.json";
    const Json totals = Json::parse(read_file(std::filesystem::path(folder) / "totals.json"));
    ASSERT_FALSE(totals.empty());
    for (const auto& [name, right] : totals.items()) {
        const Json report = report_of(read_file(std::filesystem::path(folder) / name));
        EXPECT_EQ(report["source"]["format"], right["format"]) << name;
        EXPECT_EQ(report["source"]["complete"], true) << name;
        EXPECT_EQ(report["kernel_count"], right["kernel_count"]) << name;
        expect_faithful(*import::open({std::filesystem::path(folder) / name}).recording);
        EXPECT_THAT(transfers_in(report),
                    testing::UnorderedElementsAreArray(transfers_in({{"transfers", right["copies"]}})))
            << name;
    }
}

TEST(Import, ConstructedSchedulesGetTheirKnownSavings) {
    const char* folder = std::getenv("PINSCOPE_REAL_TRACES");
    if (folder == nullptr) GTEST_SKIP() << "PINSCOPE_REAL_TRACES names no folder of traces";
    const auto saving_in = [&](std::initializer_list<std::string> names) {
        std::vector<std::filesystem::path> paths;
        for (const auto& name : names) paths.push_back(std::filesystem::path(folder) / "constructed" / name);
        const auto recording = *import::open(paths).recording;
        expect_faithful(recording);
        const auto found = analysis::analyse(recording).findings.found;
        return found.empty() ? 0 : as_double(found[0].saving.value()) / 1e6;
    };
    EXPECT_NEAR(saving_in({"serial.json.gz"}), 435, 5);
    EXPECT_NEAR(saving_in({"heartbeat.json.gz"}), 435, 5);
    EXPECT_GT(saving_in({"two_threads.json.gz"}), 300);
    EXPECT_NEAR(saving_in({"cycle0.json.gz", "cycle1.json.gz", "cycle2.json.gz", "cycle3.json.gz"}), 4 * 435,
                20);
    for (const char* name : {"prefetch.json.gz", "nsys_graph_level.sqlite", "nsys_node_level.sqlite"})
        EXPECT_EQ(saving_in({name}), 0) << name;
}

TEST(Import, AnOldProfilersStepIsNoLineOfTheProgram) {
    std::string events;
    for (int step = 1; step <= 3; ++step) {
        const auto event = [&](const char* category, const std::string& name, int start, int length) {
            events += fmt::format(
                R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": "1", "ts": {}, "dur": {}, "args": {{"correlation": {}, "bytes": 4096}}}},)",
                category, name, 1000 * step + start, length, step);
        };
        event("Operator", "ProfilerStep#" + std::to_string(step), 0, 900);
        event("Operator", "aten::to", 10, 500);
        event("Runtime", "cudaMemcpyAsync", 20, 400);
        event("Memcpy", "Memcpy HtoD (Pageable -> Device)", 30, 300);
    }
    events.pop_back();
    const Json recording = report_of(R"({"traceEvents": [)" + events + "]}")["recording"];
    ASSERT_EQ(recording["sites"].size(), 1U);
    EXPECT_EQ(recording["sites"][0]["stack"], Json::array({"aten::to"}));
    EXPECT_EQ(recording["steps"]["count"], 3);
}

}  // namespace
}  // namespace pinscope::test
