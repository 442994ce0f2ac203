#include "core/base/shared_library.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

class Doctor : public testing::Test {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    /// "failed: " and its text.
    static std::string verdict_on(const std::string& id, const Environment& environment,
                                  const std::string& limits = ":") {
        Command command = pinscope_command({"doctor", "--format", "json"}, environment);
        command.arguments.insert(command.arguments.begin(), {"sh", "-c", limits + R"(; exec "$@")", "sh"});
        const Json diagnosis = Running(command).finish().json();
        for (const Json& check : diagnosis["checks"]) {
            if (check["id"] == id)
                return check["status"].get<std::string>() + ": " + check["text"].get<std::string>();
        }
        return "no such check";
    }
};

TEST_F(Doctor, ExplainsAMissingDriver) {
    if (why_no_gpu().empty()) GTEST_SKIP() << "this machine has a driver";
    EXPECT_THAT(verdict_on("driver", {}), testing::ContainsRegex("^failed: .*(driver|nvidia-smi)"));
}

TEST_F(Doctor, ExplainsACuptiThatIsMissingOrTooNew) {
    Environment without = fake_gpu();
    without["PINSCOPE_CUPTI"] = "/nowhere/libcupti.so";
    EXPECT_THAT(verdict_on("cupti", without),
                testing::ContainsRegex("^failed: CUPTI was not found.*Install"));
    EXPECT_THAT(verdict_on("cupti", fake_gpu("old-driver")),
                testing::ContainsRegex("^failed: .*CUPTI 13, too new.*Update the driver"));
}

TEST_F(Doctor, ExplainsCountersThatAreNotPermitted) {
    EXPECT_THAT(verdict_on("counters", fake_gpu("no-rights")),
                testing::ContainsRegex("^warning: .*NVreg_RestrictProfilingToAdminUsers"));
}

TEST_F(Doctor, ExplainsALowLockedMemoryLimit) {
    EXPECT_THAT(verdict_on("locked-memory", fake_gpu(), "ulimit -l 64"),
                testing::ContainsRegex("^warning: limited to 64 KiB.*ulimit -l"));
}

TEST(SharedLibrary, ACompanionOffTheLoadersPathIsThenFoundByName) {
    SKIP_IF(why_no_measuring());
    if (SharedLibrary("libcuda.so.1")) GTEST_SKIP() << "a real driver has the fake one's name";
    const Scratch scratch;
    std::filesystem::copy_file(SharedLibrary("libz.so.1").folder() / "libz.so.1", scratch / "first.so");
    std::filesystem::copy_file(built("tests/fake-driver/libcuda.so.1"), scratch / "companion.so");
    SharedLibrary(scratch / "first.so").load_companion("companion.so");
    EXPECT_TRUE(SharedLibrary("libcuda.so.1"));
}

}  // namespace
}  // namespace pinscope::test
