// Each library takes seconds to import, so a test starts all their programs at once, and they take turns.
#include <list>
#include <regex>

#include "core/advice/library.hpp"
#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test::advised {
namespace {

using advice::Library;

std::string source_of(std::string_view file) {
    return source_path("resources/advice/" + std::string(file));
}

bool is_python(const Library& library) {
    return library.file.ends_with(".py");
}

/// Its advice is for anyone who uses the framework.
bool is_general(const Library& library) {
    return library.name == trace::name(library.framework);
}

std::vector<std::string> program_of(const Library& library) {
    if (is_python(library)) return {"python3", "-B", source_of(library.file)};
    return {built("tests/bin/" + std::filesystem::path(library.file).stem().string())};
}

class GpuAdvice : public testing::Test {
protected:
    void SetUp() override { SKIP_IF(why_no_gpu()); }

    void start(const Library& library, std::vector<std::string> words, const std::vector<std::string>& more) {
        words.insert(words.end(), more.begin(), more.end());
        started_.emplace_back(&library, Command{.arguments = std::move(words),
                                                .environment = {{"PINSCOPE_ADVICE_LOCK", lock_}}});
    }

    /// Judges each program as it ends. The test counts as skipped if a library is not installed.
    void judge(const std::function<void(const Library&, const Finished&)>& expect) {
        std::vector<std::string> missing;
        for (auto& [library, running] : started_) {
            SCOPED_TRACE(library->file);
            const Finished result = running.finish();
            if (result.status != 0 && contains(result.err, "ModuleNotFoundError")) {
                missing.push_back(library->file);
            } else {
                expect(*library, result);
            }
        }
        if (!missing.empty()) GTEST_SKIP() << "a Python package is missing for " << join_as_prose(missing);
    }

    Scratch scratch;

private:
    std::string lock_ = scratch.write("lock", "");
    std::list<std::pair<const Library*, Running>> started_;
};

TEST_F(GpuAdvice, GivesTheRightResultsAndTheGainThatItClaims) {
    for (const Library& library : advice::libraries()) start(library, program_of(library), {"--compare"});
    judge([](const Library& library, const Finished& result) {
        std::cout << library.file << '\n' << result.out;
        EXPECT_EQ(result.status, 0) << result.err;
        for (const advice::Piece& piece : library.pieces)
            EXPECT_TRUE(contains(result.out, "ok " + piece.name + ',')) << piece.name;
    });
}

// This is what shows that the check of results can fail. JAX needs no waits, and those of C++ cannot be taken
// out as the test runs.
TEST_F(GpuAdvice, GivesWrongResultsWithoutItsWaits) {
    const std::vector<std::string> careful{"two_pinned_sources", "wait_for_the_upload",
                                           "wait_for_the_download"};
    for (const char* file : {"harness.py", "torch_harness.py"})
        scratch.write(file, read_file(source_of(file)));
    for (const Library& library : advice::libraries()) {
        if (!is_general(library) || !is_python(library) || library.framework == trace::Framework::jax)
            continue;
        const std::string careless = std::regex_replace(read_file(source_of(library.file)),
                                                        std::regex(R"(\S+\.synchronize\(\)  #)"), "pass  #");
        start(library, {"python3", scratch.write(library.file, careless), "--results"}, careful);
    }
    judge([&](const Library& /*library*/, const Finished& result) {
        for (const std::string& piece : careful)
            EXPECT_THAT(result.out,
                        testing::ContainsRegex("FAILED " + piece + ", against [a-z_]+: wrong results"))
                << result.err;
    });
}

// A library's own fix may leave a finding, such as the uploads of weights that are still offloaded.
TEST_F(GpuAdvice, ForAFrameworkGivesNoFindingWhenRecorded) {
    const char* keep = std::getenv("PINSCOPE_KEEP_RECORDINGS");
    const auto file_of = [&](const Library& library) -> std::string {
        return (keep != nullptr ? std::filesystem::absolute(keep) : scratch.folder()) /
               std::filesystem::path(library.file).replace_extension(".pinscope");
    };
    for (const Library& library : advice::libraries()) {
        if (is_general(library))
            start(library,
                  {built("bin/pinscope"), "record", "--private", "--deep", "-qfo", file_of(library), "--"},
                  program_of(library));
    }
    judge([&](const Library& library, const Finished& result) {
        ASSERT_EQ(result.status, 0) << result.err;
        const Finished checked = run_pinscope({"check", file_of(library)});
        EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
    });
}

// This is what shows that the check of the gain can fail. It needs no GPU.
TEST(AdviceHarness, RefusesAFixThatGainsNothing) {
    const Scratch scratch;
    scratch.write("harness.py", read_file(source_of("harness.py")));
    const std::string program = scratch.write("idle_advice.py", R"(
import time, harness
def program(name, seconds=0, figure=1):
    def play(steps):
        time.sleep(seconds)
        harness.measure(figure)
        harness.use([1])
    play.__name__ = name
    return play
harness.outruns(program("quick"))(program("slow", seconds=0.02))
harness.outruns(program("slow", seconds=0.02))(program("quick"))
harness.lowers("bytes", program("large"))(program("as_large"))
harness.corrects(program("right"), program("right"))(program("as_right"))
harness.main(list)
)");
    const Finished result = Running({.arguments = {"python3", program, "--compare"}}).finish();
    if (contains(result.err, "ModuleNotFoundError")) GTEST_SKIP() << "NumPy is missing";
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.out,
                AllOf(HasSubstr("ok quick, against slow"), HasSubstr("FAILED slow, against quick: no gain"),
                      HasSubstr("FAILED as_large, against large: no gain"),
                      HasSubstr("FAILED as_right, against right: no gain")));
}

}  // namespace
}  // namespace pinscope::test::advised
