#include <QCheckBox>
#include <QComboBox>
#include <QPlainTextEdit>

#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/gui/window_fixture.hpp"

namespace pinscope::test {
namespace {

class RecordWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    void show_page() {
        Environment environment = fake_gpu();
        environment["XDG_CACHE_HOME"] = scratch / "cache";
        if (!window) open(environment);
        go_to("Record");
    }

    void start(const std::string& command) {
        show_page();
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
    EXPECT_THAT(text_of("answer"), HasSubstr("never used CUDA"));
}

TEST_F(RecordWindow, CapturesARangeByName) {
    show_page();
    find<QComboBox>("capture")->setCurrentText("Inside an NVTX range");
    start(subject("upload range"));
    EXPECT_THAT(text_of("notes"), HasSubstr("type the name of the NVTX range"));
    type_into("range", "<loading>");
    offer_screenshot("record-range");
    click("start");
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("1 copy moved"));
    EXPECT_THAT(text_of("warnings"), HasSubstr("1 stretch under --capture range=<loading>"));
}

TEST_F(RecordWindow, CapturesAServerLightlyAtThePressOfAButton) {
    show_page();
    find<QComboBox>("capture")->setCurrentText("When I say, for a server");
    find<QCheckBox>("light")->setChecked(true);
    EXPECT_FALSE(find<QCheckBox>("deep")->isEnabled());
    start(subject("serve serve serve serve serve wait"));
    wait_until([&] { return contains(text_of("totals"), "the capture has not begun"); });
    click("stretch");
    wait_until([&] { return contains(text_of("totals"), "pageable cop"); });
    offer_screenshot("record-server");
    click("stop");
    wait_until_idle();
    offer_screenshot("recording-light");
    const auto recording = format::load({scratch / "subject.pinscope"}).recording;
    EXPECT_TRUE(recording->start.light);
    EXPECT_EQ(recording->trace->stretches.size(), 1U);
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
