#include "core/model/lab/mode.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

class GpuLab : public testing::Test {
protected:
    void SetUp() override { SKIP_IF(why_no_gpu()); }

    static Json measure(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"lab", "--format", "json"});
        const auto result = run_pinscope(arguments);
        EXPECT_EQ(result.status, 0) << result.err;
        return result.json();
    }

    static std::string expected_kind(const std::string& mode) {
        return std::string(trace::name(lab::info(lab::parse_mode(mode)).expected));
    }
};

TEST_F(GpuLab, EveryKernelIsRightAndSeenAsAskedInEveryMode) {
    const Json report = measure({"-k", "all", "-s", "4,3000003"});
    EXPECT_EQ(report["lab"].size(), 198U);
    EXPECT_EQ(report["source"]["lost_records"], 0);
    for (const Json& row : report["lab"]) {
        EXPECT_TRUE(row["verified"]) << row;
        EXPECT_EQ(row["observed"], expected_kind(row["mode"])) << row;
    }
}

TEST_F(GpuLab, TheDownloadCanUseAnotherMode) {
    for (const std::string download : {"pageable", "mapped", "overlapped", "staged"}) {
        const Json rows =
            measure({"-k", "stencil,both-ways", "-s", "9000001", "--download-mode", download})["lab"];
        EXPECT_EQ(rows.size(), 18U);
        for (const Json& row : rows) {
            EXPECT_TRUE(row["verified"]) << row;
            EXPECT_EQ(row["observed"], expected_kind(row["mode"])) << row;
            EXPECT_EQ(row["download_observed"], expected_kind(download)) << row;
        }
    }
}

TEST_F(GpuLab, TheLinkShowsMappedTrafficThatNoCopyMade) {
    const Json report = measure({"-k", "upload,gather", "-m", "mapped", "-s", "64M"});
    const Json& whole = report["lab"][0];
    if (whole["link_to_device_bytes"].is_null()) GTEST_SKIP() << report["notes"];
    EXPECT_EQ(whole["copies"], 0);
    EXPECT_NEAR(whole["link_to_device_bytes"].get<double>() / (64_MiB).as_double(), 1.15, 0.15);
    EXPECT_LT(report["lab"][1]["link_to_device_bytes"], (16_MiB).count);
}

TEST_F(GpuLab, ASmallBuffersPinningIsNotHiddenByAnotherModes) {
    const Json rows = measure({"-k", "upload", "-m", "pinned,mapped,overlapped", "-s", "64K"})["lab"];
    for (const Json& row : rows)
        EXPECT_GT(row["pinning_ns"], rows[0]["pinning_ns"].get<double>() / 10) << row;
}

TEST_F(GpuLab, AHugeSizeIsSkipped) {
    const Json report = measure({"-k", "upload", "-m", "pinned", "-s", "4K,4096G"});
    EXPECT_EQ(report["lab"].size(), 1U);
    EXPECT_THAT(report["lab_runs"][0]["skipped"][0]["why"], HasSubstr("on the GPU"));
}

TEST_F(GpuLab, TheDoctorIsContent) {
    const auto result = run_pinscope({"doctor"});
    EXPECT_EQ(result.status, 0) << result.out;
}

}  // namespace
}  // namespace pinscope::test
