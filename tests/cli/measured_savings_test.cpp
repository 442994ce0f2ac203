// Recordings from an NVIDIA H100, as savings_bench.py leaves them. measured.json has the seconds that each
// program took there, untraced, as written and fixed, in five alternating rounds. Its bottlenecks are
// model-labelled.
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

double seconds_promised(const Json& report, const Json& mended) {
    double seconds = 0;
    for (const Json& finding : report["findings"]) {
        if (std::ranges::count(mended, finding["id"]) > 0 && !finding["saving_per_step_ns"].is_null())
            seconds += finding["saving_ns"].get<double>() / 1e9;
    }
    return seconds;
}

TEST(MeasuredSavings, AreWhatTheKeptRecordingsPromise) {
    const Json measured = Json::parse(read_file(source_path("tests/recordings/savings/measured.json")));
    std::vector<double> errors;
    for (const auto& [name, truth] : measured.items()) {
        const Json report =
            run_pinscope({"report", recording_path("savings/" + name), "--format", "json"}).json();
        if (!truth["bottleneck"].is_null()) {
            EXPECT_EQ(report["recording"]["bottleneck"], truth["bottleneck"]) << name;
        }
        std::vector<double> gains = truth["written"];
        if (gains.empty()) continue;
        const double run = median_of(gains);
        for (std::size_t round = 0; round < gains.size(); ++round)
            gains[round] -= truth["fixed"][round].get<double>();
        const double promised = seconds_promised(report, truth["findings"]);
        if (median_of(gains) < run / 20) {
            EXPECT_LE(promised, run / 20) << name;
        } else {
            EXPECT_LE(errors.emplace_back(std::abs(promised / median_of(gains) - 1)), 0.25) << name;
        }
    }
    EXPECT_GE(errors.size(), 14U);
    EXPECT_LE(median_of(errors), 0.1);
}

// From an NVIDIA H200 that another process kept busy with kernels.
TEST(MeasuredSavings, OnASharedGpuGiveTheFindingsOfAQuietOne) {
    for (const auto& [name, expected] :
         std::map<std::string, std::vector<std::string>>{{"clean-rare-reads-fixed", {}},
                                                         {"no-overlap-faulty", {"no-overlap"}},
                                                         {"no-overlap-fixed", {}},
                                                         {"pageable-transfer-faulty", {"pageable-transfer"}},
                                                         {"sync-readback-faulty", {"sync-readback"}}}) {
        const Json report =
            run_pinscope({"report", recording_path("shared-gpu/" + name), "--format", "json"}).json();
        std::vector<std::string> found;
        for (const Json& finding : report["findings"]) {
            found.push_back(finding["id"]);
            EXPECT_EQ(finding["saving_kind"], "upper-bound") << name;
        }
        EXPECT_EQ(found, expected) << name;
    }
}

}  // namespace
}  // namespace pinscope::test
