#include <regex>

#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

namespace fs = std::filesystem;

class Installed : public testing::Test {
protected:
    static std::string output_of(const std::vector<std::string>& words, Environment environment = {}) {
        const Finished result = Running({.arguments = words, .environment = std::move(environment)}).finish();
        EXPECT_EQ(result.status, 0) << join(words, " ") << '\n' << result.out << result.err;
        return result.out;
    }

    /// Moved afterwards, since the tree must work wherever it is.
    void install() const {
        output_of({PINSCOPE_CMAKE, "--install", built("."), "--prefix", scratch / "first"});
        fs::rename(scratch / "first", tree);
    }

    void expect_main_jobs_run(const std::string& program) const {
        EXPECT_THAT(output_of({program, "lab", "--recorded"}), HasSubstr("At 256 MiB"));
        EXPECT_THAT(output_of({program, "lesson", "flags", "--recorded", "--format", "html"}),
                    HasSubstr("combinations work"));
        if (!why_no_measuring().empty()) return;
        EXPECT_THAT(output_of({program, "lab", "--source", "saxpy", "-s", "4K"}, fake_gpu()),
                    HasSubstr("registers"));
        output_of({program, "record", "--no-calibrate", "-o", scratch / "run.pinscope", "--",
                   built("tests/bin/subject"), "upload"},
                  fake_gpu());
        EXPECT_THAT(output_of({program, "report", scratch / "run.pinscope"}), HasSubstr("subject.cpp:"));
        const Finished boosted = Running({.arguments = {program, "boost", "--threads", "2", "--",
                                                        built("tests/bin/boost_subject"), "upload"},
                                          .environment = fake_gpu()})
                                     .finish();
        EXPECT_THAT(boosted.err, HasSubstr("took over 1 copy"));
    }

    Scratch scratch;
    std::string tree = scratch / "moved";
};

TEST(Built, LoadsNoLibraryFromTheCurrentFolder) {
    const Scratch scratch;
    const std::filesystem::path decoy = scratch.write("libzstd.so.1", "not a library");
    const Finished result =
        Running({.arguments = {built("bin/pinscope"), "--version"}, .folder = decoy.parent_path()}).finish();
    EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Installed, AMovedTreeRunsItsMainJobs) {
    install();
    expect_main_jobs_run(tree + "/bin/pinscope");
    if (!fs::exists(built("bin/pinscope-gui"))) return;
    output_of({tree + "/bin/pinscope-gui", "--screenshot", scratch / "window.png"},
              {{"XDG_CONFIG_HOME", scratch / "settings"}, {"QT_QPA_PLATFORM", "offscreen"}});
    EXPECT_GT(fs::file_size(scratch / "window.png"), 20'000U);
    const std::string trace = scratch.write("rank0.json", R"({"traceEvents": []})");
    EXPECT_EQ(Running({.arguments = {tree + "/bin/pinscope-gui", "--screenshot", trace},
                       .environment = {{"XDG_CONFIG_HOME", scratch / "settings"},
                                       {"QT_QPA_PLATFORM", "offscreen"}}})
                  .finish()
                  .status,
              2);
}

TEST_F(Installed, TheTarballHasNoQtAndBringsItsLibraries) {
    SKIP_IF(why_not_a_plain_build());
    const std::string tarball(
        trim(output_of({source_path("cmake/tarball.sh"), built("."), scratch.folder()})));
    fs::create_directory(tree);
    output_of({"tar", "xf", tarball, "--strip-components=1", "-C", tree});
    EXPECT_THAT(output_of({"tar", "tf", tarball}), Not(testing::ContainsRegex("pinscope-(gui|pdf)|libQt")));
    const std::string loaded = output_of({"ldd", tree + "/bin/pinscope"});
    for (const auto line : split(trim(loaded), '\n'))
        EXPECT_THAT(std::string(line), testing::AnyOf(HasSubstr("/libexec/pinscope/lib/"),
                                                      testing::ContainsRegex("vdso|ld-linux|lib[cm]\\.so")));
    expect_main_jobs_run(tree + "/bin/pinscope");
}

TEST_F(Installed, TheExampleBuildsAgainstTheLibraryAndOnlyItsHeadersAreThere) {
    SKIP_IF(why_no_measuring());
    install();
    std::vector<std::string> headers;
    for (const auto& file : fs::recursive_directory_iterator(tree + "/include")) {
        if (file.is_regular_file())
            headers.push_back(file.path().lexically_relative(tree + "/include/pinscope").replace_extension());
    }
    EXPECT_THAT(headers, UnorderedElementsAre("base/bytes", "base/error", "cuda/context", "cuda/device_span",
                                              "cuda/error", "cuda/memory", "cuda/module", "cuda/pinned_pool",
                                              "cuda/staged_copier", "cuda/stream"));
    output_of({PINSCOPE_CMAKE, "-G", "Ninja", "-S", source_path("docs/examples/library"), "-B",
               scratch / "example", "-DCMAKE_PREFIX_PATH=" + tree,
               std::string("-DCMAKE_CXX_FLAGS=") + PINSCOPE_SANITIZER_FLAG});
    output_of({PINSCOPE_CMAKE, "--build", scratch / "example"});
    EXPECT_EQ(output_of({scratch / "example/example"}, why_no_gpu().empty() ? Environment() : fake_gpu()),
              "4194304 mapped and 4194304 pinned values are right\n");
}

TEST_F(Installed, TheManualPageNamesEveryOption) {
    const std::string manual =
        std::regex_replace(read_file(source_path("resources/desktop/pinscope.1")), std::regex(R"(\\-)"), "-");
    const std::regex option("--[a-z][a-z-]+");
    for (const char* command :
         {"lab", "record", "boost", "try", "report", "compare", "check", "lesson", "calibrate", "doctor"}) {
        const std::string help = run_pinscope({command, "--help"}).out;
        for (std::sregex_iterator at(help.begin(), help.end(), option); at != std::sregex_iterator(); ++at)
            EXPECT_TRUE(contains(manual, at->str())) << at->str();
    }
}

TEST_F(Installed, TheShellCompletesCommandsOptionsAndNames) {
    const auto completions = [](const std::string& words) {
        const std::string script =
            R"(. "$0"; COMP_WORDS=("$1" )" + words + R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _pinscope "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")";
        return output_of(
            {"bash", "-c", script, source_path("resources/desktop/pinscope.bash"), built("bin/pinscope")});
    };
    EXPECT_EQ(completions("re"), "record report");
    EXPECT_EQ(completions("record --de"), "--deep --delay");
    EXPECT_EQ(completions("lab -k saxpy,st"), "saxpy,stencil saxpy,strided");
    EXPECT_EQ(completions("lab -m pi"), "pinned");
    EXPECT_EQ(completions("lesson z"), "zero-copy");
}

}  // namespace
}  // namespace pinscope::test
