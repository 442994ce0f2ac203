#include <QComboBox>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTextBlock>

#include "tests/gui/window_fixture.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class KernelWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    void show(const Environment& environment) {
        open(environment);
        go_to("Your kernel");
        type_into("to", "16K");
    }

    void press(const char* button) const {
        click(button);
        wait_until_idle();
    }

    void run_entry(const QString& entry) const {
        click_tab("Kernel");
        type_into("entry", entry);
        click("guess");
        press("run");
    }

    [[nodiscard]] QPlainTextEdit& editor() const { return *find<QPlainTextEdit>("editor"); }

    void expect_runs_after_each_failure() {
        use_file_dialog(Qt::Key_O, source_path("tests/programs/own_kernels.cu"));
        const QString text = editor().toPlainText();
        run_entry("faulty");
        EXPECT_THAT(text_of("notes"), HasSubstr("faulted"));
        type_into("time-limit", "200ms");
        run_entry("slow");
        EXPECT_THAT(text_of("notes"), HasSubstr("time limit of 200 ms"));
        type_into("time-limit", "10s");
        run_entry("chatty");
        EXPECT_EQ(rows_in("points"), 6);
        EXPECT_THAT(text_of("facts"), HasSubstr("agrees with a pageable run"));
        EXPECT_THAT(find("printed")->findChild<QPlainTextEdit*>()->toPlainText().toStdString(),
                    HasSubstr("1024 elements"));
        EXPECT_EQ(editor().toPlainText(), text);
        expect_sound("kernel-results");
        EXPECT_FALSE(find("results-out-of-date")->isVisible());
        type_into("grid", "n/128");
        EXPECT_TRUE(find("results-out-of-date")->isVisible());
    }
};

TEST_F(KernelWindow, CompilesWithNoGpuAndMarksAnErrorAtItsLine) {
    show(fake_gpu("no-device"));
    EXPECT_FALSE(find("run")->isVisible());
    EXPECT_THAT(text_of("why-no-run"), HasSubstr("can be compiled and checked"));
    EXPECT_EQ(text_in("compiled"), "Press Compile.\n");
    EXPECT_FALSE(find<QTabWidget>("kernel-views")->isTabVisible(1));
    press("compile");
    EXPECT_THAT(text_in("compiled"), testing::ContainsRegex("scale: [0-9]+ registers, [0-9]+ instructions"));
    for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
        resize_window(size);
        expect_sound("kernel");
    }

    QTest::keyClick(&editor(), Qt::Key_Down);
    QTest::keyClicks(&editor(), "oops;");
    press("compile");
    ASSERT_EQ(editor().extraSelections().size(), 1);
    EXPECT_THAT(editor().extraSelections().front().cursor.block().text().toStdString(), HasSubstr("oops;"));
    offer_screenshot("kernel-error");

    window.reset();
    show({});
    EXPECT_THAT(editor().toPlainText().toStdString(), HasSubstr("oops;"));
}

TEST_F(KernelWindow, AFaultOrATimeLimitKeepsTheTextAndTheNextRunWorks) {
    show(fake_gpu());
    expect_runs_after_each_failure();
}

TEST_F(KernelWindow, DoesTheSameOnTheGpu) {
    SKIP_IF(why_no_gpu());
    show({});
    expect_runs_after_each_failure();
}

TEST_F(KernelWindow, UndoBringsTheWholeEarlierKernelBack) {
    show(fake_gpu("no-device"));
    const QString first = editor().toPlainText();
    choose("start-from", "upload");
    EXPECT_EQ(find("grid")->property("text"), "n/1024");
    find("start-from")->setFocus();
    press_key(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(editor().toPlainText(), first);
    EXPECT_EQ(find<QComboBox>("start-from")->currentIndex(), 0);
    EXPECT_EQ(find("grid")->property("text"), "auto");
    press("compile");
    EXPECT_FALSE(find("faults")->isVisible()) << text_of("faults");
    QTest::keyClicks(&editor(), "oops;");
    press("compile");
    EXPECT_THAT(find<QListWidget>("messages")->item(0)->text().toStdString(), HasSubstr("kernel.cu does"));

    choose("start-from", "download");
    QTest::keyClick(&editor(), Qt::Key_Z, Qt::ControlModifier);
    QTest::keyClick(&editor(), Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(find("entry")->property("currentText"), "download_kernel");
    EXPECT_EQ(find("grid")->property("text"), "n/1024");
}

TEST_F(KernelWindow, OldOutputIsMarkedAndTheCallIsCheckedBeforeARun) {
    show(fake_gpu("no-device"));
    press("compile");
    EXPECT_FALSE(find("out-of-date")->isVisible());
    type_into("editor", "struct P { float* a; int n; }; __global__ void one(P p) { p.a[0] = p.n; }");
    EXPECT_TRUE(find("out-of-date")->isVisible());
    type_into("grid", "banana");
    press("compile");
    EXPECT_FALSE(find("out-of-date")->isVisible());
    EXPECT_THAT(text_of("faults"),
                AllOf(HasSubstr("one takes 1 argument"), HasSubstr("in the grid, 'banana'")));
    expect_sound("kernel-faults");
    type_into("grid", "1");
    click("guess");
    EXPECT_FALSE(find("faults")->isVisible()) << text_of("faults");
    offer_screenshot("kernel-struct");
}

TEST_F(KernelWindow, AWrongArgumentListIsExplained) {
    show(fake_gpu());
    choose("start-from", "index");
    click("remove-argument");
    press("run");
    EXPECT_THAT(find<QListWidget>("messages")->item(0)->text().toStdString(), HasSubstr("takes 4 arguments"));
}

TEST_F(KernelWindow, ABuiltInStartIsSavedAsASetUpThatTheCommandLineRuns) {
    show(fake_gpu());
    choose("start-from", "stencil");
    EXPECT_THAT(editor().toPlainText().toStdString(), HasSubstr("stencil_kernel"));
    answer_file_dialog([&] { click("save-setup"); }, scratch / "mine");
    const Json report =
        run_pinscope({"lab", "--setup", scratch / "mine.json", "--format", "json"}, fake_gpu()).json();
    EXPECT_EQ(report["lab"].size(), 6U);
    EXPECT_EQ(report["lab"].at(0)["kernel"], "stencil.cu:stencil_kernel");
}

}  // namespace
}  // namespace pinscope::test
