#include <pty.h>

#include "core/analysis/findings/catalog.hpp"
#include "core/base/install_paths.hpp"
#include "core/lesson/expression.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/lesson_answers.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

Finished lesson_command(std::vector<std::string> words, Environment environment = {}) {
    words.insert(words.begin(), "lesson");
    environment.merge(fake_gpu("no-device"));
    return run_pinscope(words, environment);
}

TEST(Lessons, WithoutAGpuEachPlaysItsLabelledRecording) {
    const std::string listed = lesson_command({}).out;
    for (const auto& [name, answers] : lesson_answers()) {
        EXPECT_THAT(listed, HasSubstr(name));
        const Finished result = lesson_command({name, "--format", "md"});
        ASSERT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(result.out,
                    AllOf(HasSubstr("on NVIDIA H"), HasSubstr("not from this machine"), HasSubstr("PyCUDA"),
                          HasSubstr("The data path"), Not(HasSubstr("was asked to be"))));
        for (const auto& answer : answers) EXPECT_THAT(result.out, HasSubstr(answer)) << name;
    }
    for (const auto& finding : analysis::finding_catalog())
        EXPECT_TRUE(lesson_answers().contains(std::string(finding.lesson)));
}

TEST(Lessons, ThoseOfTheFirstReleaseComeToTheirAnswers) {
    for (const auto& folder : std::filesystem::directory_iterator(source_path("tests/released/lessons"))) {
        const Finished result = lesson_command({folder.path(), "--format", "md"});
        for (const auto& answer : lesson_answers().at(folder.path().filename()))
            EXPECT_THAT(result.out, HasSubstr(answer)) << folder << result.err;
    }
}

TEST(Lessons, LiveOrUnknownOrAsDataIsRefused) {
    EXPECT_EQ(lesson_command({"flags", "--live"}).status, 3);
    EXPECT_THAT(lesson_command({"flag"}).err, HasSubstr("choose from basics, zero-copy, when-mapped-wins"));
    EXPECT_EQ(lesson_command({"flags", "--format", "csv"}).status, 2);
}

TEST(Lessons, VerdictsFollowTheRun) {
    const Scratch scratch;
    std::filesystem::copy(data_path("lessons/device-pointer"), scratch / "lucky",
                          std::filesystem::copy_options::recursive);
    scratch.write("lucky/recorded/wrong.txt", "cells: 100\nfilled: 100\nspent_ns: 7000\n");
    EXPECT_THAT(lesson_command({scratch / "lucky", "--format", "md"}).out,
                AllOf(HasSubstr("happened to win"), HasSubstr("7.00 µs"), HasSubstr("bears out guess 1")));
}

TEST(Lessons, InATerminalTheGuessComesBeforeTheAnswer) {
    int ours = -1;
    int theirs = -1;
    ASSERT_EQ(openpty(&ours, &theirs, nullptr, nullptr, nullptr), 0);
    const File terminal(ours, "the terminal");
    const File far_end(theirs, "the terminal");
    Command command = pinscope_command({"lesson", "zero-copy", "--recorded"});
    command.descriptors = {{0, theirs}, {1, theirs}, {2, theirs}};
    ChildProcess player(command);
    const auto read_until = [&](std::string_view prompt) {
        std::string shown;
        while (shown.find(prompt) == std::string::npos) shown += terminal.read_some();
        return shown;
    };
    terminal.write("\n");
    EXPECT_THAT(read_until("Your guess, 1 to 2"), Not(HasSubstr("The answer")));
    terminal.write("7\n2\n\n\n\n\n");
    EXPECT_THAT(read_until("yours."), HasSubstr("The answer"));
    EXPECT_EQ(player.wait().shell_code(), 0);
}

TEST(Lessons, ATeacherAddsOneFromAFolderAndRecordsIt) {
    SKIP_IF(why_not_a_plain_build());
    SKIP_IF(why_no_measuring());
    const Scratch scratch;
    scratch.write("mine/lesson.md",
                  "\xEF\xBB\xBF# Is <b> faster?\r\nlab: upload; pinned; 4K\r\n\r\n## "
                  "Run\r\n@run\r\n\r\n{upload.size} and\r\n{wrong.copies} copy; {right.said}.\r\n");
    scratch.write(
        "mine/program.py",
        "import ctypes, sys\nc = ctypes.CDLL('libcuda.so.1')\nc.cuInit(0)\nb = "
        "ctypes.create_string_buffer(16)\n"
        "c.cuMemcpyHtoDAsync_v2(b, b'data', ctypes.c_size_t(4), None)\nprint('said:', sys.argv[1])\n");
    Environment environment = fake_gpu();
    environment["PINSCOPE_LESSONS"] = scratch.folder();
    EXPECT_THAT(run_pinscope({"lesson", "mine", "--save-recording"}, environment).out,
                AllOf(HasSubstr("just now"), HasSubstr("4 KiB and 1 copy; right.")));
    EXPECT_THAT(run_pinscope({"lesson", "mine", "--recorded", "--format", "html"}, environment).out,
                AllOf(HasSubstr("&lt;b&gt;"), HasSubstr("4 KiB and 1 copy; right.")));
}

TEST(Lessons, AMistakeIsNamedByItsLineAndHidesNoOtherLesson) {
    const Scratch scratch;
    scratch.write("early/lesson.md", "# Q\n## One\n\nIt took {right.time_ns}.\n");
    EXPECT_THAT(lesson_command({scratch / "early"}).err,
                HasSubstr("lesson.md:4: 'right.time_ns' is used before"));
    scratch.write("odd/lesson.md", "# Q\n## One\n@dance\n");
    const Finished listed = lesson_command({}, {{"PINSCOPE_LESSONS", scratch.folder()}});
    EXPECT_THAT(listed.err, HasSubstr("lesson.md:3: unknown @dance"));
    EXPECT_THAT(listed.out, HasSubstr("early"));
}

TEST(Lessons, NoTextIsLostUnderADirectiveOrInAList) {
    const Scratch scratch;
    scratch.write("mine/lesson.md",
                  "# Q\n## One\n@run\nFirst.\n@path stencil: pinned\nSecond:\n- one {3\n- 1}\n- two\n");
    std::filesystem::copy(data_path("lessons/cost-of-pinning/recorded"), scratch / "mine/recorded");
    EXPECT_THAT(lesson_command({scratch / "mine"}).out,
                AllOf(HasSubstr("First.\n"), HasSubstr("Second:\n  - one 2\n  - two")));
    scratch.write("mine/lesson.md", "# Q\n## One\n@run\n@path stencil: all\n");
    EXPECT_THAT(lesson_command({scratch / "mine"}).err, HasSubstr("lesson.md:4: three modes at most"));
}

TEST(LessonText, KeepsUnitsAndNeverTakesUnknownForZero) {
    using Unit = report::Chart::Unit;
    const lesson::Values values{
        {"slow", {3e6, Unit::nanoseconds}}, {"fast", {2e6, Unit::nanoseconds}}, {"link", {}}};
    EXPECT_EQ(lesson::fill_in("{slow / fast} {slow - fast} {fast / 4} {link + 1} {{", values),
              "1.50 1.00 ms 500 µs not measured {");
    EXPECT_TRUE(lesson::holds("slow > fast * 1.2 and fast <= 2000000", values));
    EXPECT_FALSE(lesson::holds("link == 0", values) || lesson::holds("link != 0", values));
}

}  // namespace
}  // namespace pinscope::test
