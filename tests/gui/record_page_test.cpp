#include <QPlainTextEdit>

#include "core/io/native/pinscope_file.hpp"
#include "tests/gui/window_fixture.hpp"

namespace pinscope::test {
namespace {

class RecordWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    void start(const std::string& command) {
        Environment environment = fake_gpu();
        environment["XDG_CACHE_HOME"] = scratch / "cache";
        if (!window) open(environment);
        go_to("Record");
        type_into("command", QString::fromStdString(command));
        type_into("folder", QString::fromStdString(scratch.folder()));
        click("start");
    }

    static std::string subject(const std::string& steps) {
        return "'" + built("tests/bin/subject") + "' " + steps;
    }
    [[nodiscard]] std::string output() const {
        return find<QPlainTextEdit>("output")->toPlainText().toStdString();
    }
};

TEST_F(RecordWindow, ShowsLiveTotalsAndOutputAndStopOpensTheRecording) {
    start(subject("upload print wait"));
    wait_until([&] { return text_of("totals").starts_with("3 pageable copies (192 KiB)"); });
    EXPECT_THAT(output(), AllOf(HasSubstr("to out"), HasSubstr("to err")));
    offer_screenshot("record");
    click("stop");
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("3 copies moved 192 KiB"));
    EXPECT_THAT(text_of("warnings"), HasSubstr("Incomplete"));
    EXPECT_TRUE(format::load({scratch / "subject.pinscope"}).recording.has_value());
}

TEST_F(RecordWindow, TheProgramGetsItsFolderAndEnvironment) {
    start(R"(GREETING='two words' sh -c 'echo "$GREETING $PYTHONUNBUFFERED"; pwd')");
    wait_until_idle();
    EXPECT_EQ(output(), "two words 1\n" + scratch.folder().string() + '\n');
    EXPECT_THAT(text_of("headline"), HasSubstr("never used CUDA"));
}

TEST_F(RecordWindow, BadCommandsAreExplained) {
    for (const auto& [command, words] : {std::pair("no-such-program", "no-such-program"),
                                         {"a | b", "needs a shell"},
                                         {" ", "type a command"}}) {
        start(command);
        wait_until_idle();
        EXPECT_THAT(text_of("notes"), HasSubstr(words));
    }
}

TEST_F(RecordWindow, ClosingInMidRunEndsTheProgramAndKeepsTheRecording) {
    start(subject("upload wait"));
    wait_until([&] { return text_of("totals").starts_with("3 pageable"); });
    window.reset();
    EXPECT_EQ(format::load({scratch / "subject.pinscope"}).recording->trace->copies.size(), 3U);
}

}  // namespace
}  // namespace pinscope::test
