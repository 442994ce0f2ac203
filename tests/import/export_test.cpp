#include "core/base/install_paths.hpp"
#include "core/report/report.hpp"
#include "tests/import/fixtures.hpp"
#include "tests/support/constructed.hpp"

namespace pinscope::test {
namespace {

std::string with_hostile_text(std::string_view format) {
    Constructed program;
    program.at(3, "=cmd() <script>alert(1)</script> ``` \x1b[2J", "@<img src=x>|[a](b).py");
    for (int round = 0; round < 30; ++round)
        program.copy(trace::Direction::h2d, trace::HostKind::pageable, 8_MiB, 2ms)
            .kernel(5us, "<b>\"kernel\"");
    return report::format_named(format).render(program.analysed());
}

TEST(Export, TextFromATraceStaysText) {
    EXPECT_THAT(with_hostile_text("html"),
                AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script")), Not(HasSubstr("<img"))));
    EXPECT_THAT(with_hostile_text("text"), AllOf(HasSubstr("<script>"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(with_hostile_text("csv"), AllOf(HasSubstr("\n'@<img"), HasSubstr(",'=cmd()")));
    EXPECT_THAT(with_hostile_text("md"),
                AllOf(HasSubstr("````\n=cmd()"), Not(HasSubstr("[a](b)")), Not(HasSubstr("@<img"))));
    EXPECT_EQ(Json::parse(with_hostile_text("json"))["findings"].at(0)["site"]["file"],
              "@<img src=x>|[a](b).py");
}

TEST(Export, HtmlHoldsItsChartsAndFetchesNothing) {
    const std::string html =
        run_pinscope({"report", recording_path("pin-churn-faulty"), "--format", "html"}).out;
    EXPECT_THAT(html, AllOf(HasSubstr("<svg"), HasSubstr("Locked RAM"), Not(HasSubstr("src=")),
                            Not(HasSubstr("href="))));
}

TEST(Export, PerfettoHasATrackForEachStream) {
    const Json trace =
        run_pinscope({"report", recording_path("no-overlap-fixed"), "--format", "perfetto"}).json();
    std::map<std::string, int> copies_by_track;
    for (const Json& event : trace["traceEvents"]) {
        if (event["ph"] == "X" && event["args"].contains("bytes")) ++copies_by_track[event["tid"].dump()];
    }
    EXPECT_THAT(copies_by_track, ElementsAre(testing::Pair(testing::_, 125), testing::Pair(testing::_, 125)));
}

TEST(Export, EveryFormatTakesRecordingsLabRunsAndComparisons) {
    const Scratch scratch;
    const std::string lab = scratch / "lab.pinscope";
    const std::string recording = recording_path("pin-churn-faulty");
    run_pinscope({"lab", "--recorded", "-k", "upload", "-m", "pageable,pinned", "-s", "1M,4M", "-o", lab});
    const std::vector<std::vector<std::string>> commands{
        {"report", lab},
        {"report", recording},
        {"compare", lab, lab},
        {"compare", recording, recording_path("pin-churn-fixed")}};
    for (const auto& format : report::formats()) {
        if (format.name == "pdf" && !std::filesystem::exists(helper_path("pinscope-pdf"))) continue;
        const std::string out = scratch / ("out" + std::string(format.extension));
        for (auto words : commands) {
            words.insert(words.end(), {"-o", out});
            const Finished result = run_pinscope(words);
            ASSERT_EQ(result.status, 0) << format.name << result.err;
            const char* text = format.name == "svg" ? "^<svg.*</text>" : "pin(ned|-churn)";
            EXPECT_THAT(read_file(out), testing::ContainsRegex(format.name == "pdf" ? "^%PDF" : text))
                << format.name;
        }
    }
}

TEST(Export, AFailureLeavesTheEarlierFileWhole) {
    const Scratch scratch;
    const std::string out = scratch.write("report.html", "earlier");
    Command limited = pinscope_command({"report", recording_path("pin-churn-faulty"), "-o", out});
    limited.arguments.insert(limited.arguments.begin(), {"sh", "-c", R"(ulimit -f 2; exec "$@")", "sh"});
    const Finished result = Running(limited).finish();
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(read_file(out), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 1);
}

TEST(Export, NeverReplacesItsOwnInput) {
    const Scratch scratch;
    const std::string trace = scratch.write("trace.json", fixture("kineto.json"));
    EXPECT_EQ(run_pinscope({"report", trace, "-o", trace}).status, 2);
    EXPECT_EQ(read_file(trace), fixture("kineto.json"));
}

}  // namespace
}  // namespace pinscope::test
