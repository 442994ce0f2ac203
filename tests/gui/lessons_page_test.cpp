#include <QListWidget>
#include <QScrollArea>
#include <QScrollBar>

#include "tests/gui/window_fixture.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class LessonsWindow : public WindowFixture {
protected:
    void press(Qt::Key key) const {
        QTest::keyClick(window.get(), key);
        wait_until_idle();
    }
};

TEST_F(LessonsWindow, WantsAGuessThenPlaysTheLabelledRecording) {
    open(fake_gpu("no-device"));
    go_to("Lessons");
    click("next");
    EXPECT_FALSE(find("next")->isEnabled());
    click("choice-1");
    offer_screenshot("lesson-guess");
    press(Qt::Key_Right);
    offer_screenshot("lesson-code");
    press(Qt::Key_Right);
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("on NVIDIA H"), HasSubstr("not from this machine")));
    offer_screenshot("lesson-run");
    press(Qt::Key_Right);
    offer_screenshot("lesson-picture");
    press(Qt::Key_Right);
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("bears out guess 2"), HasSubstr("Yours was 1")));
    use_file_dialog(Qt::Key_E, scratch / "handout.html");
    EXPECT_THAT(read_file(scratch / "handout.html"), HasSubstr("Is it really zero-copy?"));
}

TEST_F(LessonsWindow, ThePresenterViewHasLargeTypeAndArrowKeys) {
    open(fake_gpu("no-device"));
    go_to("Lessons");
    const double usual = find("text")->font().pointSizeF();
    press(Qt::Key_F5);
    EXPECT_GT(find("text")->font().pointSizeF(), 1.5 * usual);
    EXPECT_FALSE(find("sidebar")->isVisible());
    for (int step = 0; step < 5; ++step) press(Qt::Key_Right);
    offer_screenshot("lesson-presented");
    press(Qt::Key_Left);
    EXPECT_THAT(text_of("place"), HasSubstr("Step 5 of 6"));
    press(Qt::Key_Escape);
    EXPECT_TRUE(find("sidebar")->isVisible());
}

TEST_F(LessonsWindow, AFindingLeadsToItsLesson) {
    open(fake_gpu("no-device"));
    use_file_dialog(Qt::Key_O, recording_path("pin-churn-faulty"));
    click("lesson");
    EXPECT_EQ(text_of("question"), "Is pinned memory always faster?");
}

TEST_F(LessonsWindow, EveryStepOfEveryLessonFitsALaptopsWidth) {
    open(fake_gpu("no-device"));
    go_to("Lessons");
    auto* list = find<QListWidget>("lessons");
    for (int lesson = 0; lesson < list->count(); ++lesson) {
        list->setCurrentRow(lesson);
        for (int step = 1; step <= 6; ++step) {
            EXPECT_EQ(find<QScrollArea>("step")->horizontalScrollBar()->maximum(), 0)
                << lesson << ' ' << step;
            offer_screenshot(QString("step-%1-%2").arg(lesson + 1).arg(step));
            press(Qt::Key_1);
            press(Qt::Key_Right);
        }
        EXPECT_THAT(text_in("step"), HasSubstr("bears out")) << lesson;
    }
}

TEST_F(LessonsWindow, RunsLiveOnTheGpu) {
    SKIP_IF(why_no_gpu());
    open({});
    go_to("Lessons");
    for (const auto key : {Qt::Key_Right, Qt::Key_2, Qt::Key_Right, Qt::Key_Right}) press(key);
    EXPECT_THAT(text_in("step"), HasSubstr("Run just now"));
}

}  // namespace
}  // namespace pinscope::test
