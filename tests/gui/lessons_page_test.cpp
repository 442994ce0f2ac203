#include <QListWidget>

#include "app/gui/common/path_player.hpp"
#include "app/gui/lessons/slide_view.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class LessonsWindow : public WindowFixture {
protected:
    void open_lessons(Environment environment = {}) {
        environment.merge(fake_gpu("no-device"));
        open(environment);
        go_to("Lessons");
    }

    void pick_lesson(const QString& question) const {
        auto* list = find<QListWidget>("lessons");
        const QRect entry = list->visualItemRect(list->findItems(question, Qt::MatchStartsWith).value(0));
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, entry.center());
    }

    void go_to_step(const std::string& title) const {
        for (int left = 20; left > 0 && text_of("title") != title; --left) press_key(Qt::Key_Right);
        ASSERT_EQ(text_of("title"), title);
    }

    [[nodiscard]] int type_size() const { return QFontInfo(find("text")->font()).pixelSize(); }

    /// With a clicker's one key, from the first slide of the first lesson to the last of the last.
    void expect_every_slide_sound(const QString& prefix) const {
        int answers = 0;
        for (int slide = 1;; ++slide) {
            // A replay would only slow the test down.
            for (auto* player : find("step")->findChildren<QWidget*>("player"))
                player->findChild<QSlider*>()->triggerAction(QSlider::SliderToMaximum);
            expect_sound(QString("%1-%2").arg(prefix).arg(slide, 3, 10, QChar('0')));
            EXPECT_THAT(text_in("step"), Not(HasSubstr("lesson.md")));
            if (const QWidget* text = find("step")->findChild<QWidget*>("text");
                text != nullptr && text->isVisible()) {
                EXPECT_GE(QFontInfo(text->font()).pixelSize(), find("step")->width() / 90) << slide;
            }
            answers += find("next")->property("text").toString().contains("Lesson") ? 1 : 0;
            if (!find("next")->isEnabled()) break;
            press_key(Qt::Key_PageDown);
        }
        EXPECT_EQ(answers, find<QListWidget>("lessons")->count());
    }

    void expect_every_presented_slide_sound(QSize screen, Environment environment = {},
                                            const QString& prefix = "slide") {
        open_lessons(std::move(environment));
        press_key(Qt::Key_F5);
        resize_window(screen);
        expect_every_slide_sound(prefix);
    }
};

TEST_F(LessonsWindow, AGuessThenTheLabelledRecordingAndNoLoadersError) {
    open_lessons();
    pick_lesson("Is it really");
    click("next");
    click("choice-1");
    go_to_step("The run");
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("on NVIDIA H"), HasSubstr("not from this machine"),
                                       Not(HasSubstr("could not"))));
    EXPECT_FALSE(find("why-not-live")->isVisible());
    go_to_step("The answer");
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("bears out guess 2"), HasSubstr("Yours was 1")));
    export_to(scratch / "handout.html");
    EXPECT_THAT(read_file(scratch / "handout.html"),
                AllOf(HasSubstr("Is it really zero-copy?"), HasSubstr("PCIe link")));
}

TEST_F(LessonsWindow, ASkippedGuessIsNoDeadEnd) {
    open_lessons();
    pick_lesson("Is it really");
    for (const auto key : {Qt::Key_F5, Qt::Key_Right, Qt::Key_Right, Qt::Key_Right, Qt::Key_Escape,
                           Qt::Key_Left, Qt::Key_Left})
        press_key(key);
    EXPECT_EQ(text_of("title"), "Your guess");
    EXPECT_TRUE(find("next")->isEnabled());
    press_key(Qt::Key_2);
    go_to_step("The answer");
    EXPECT_THAT(text_in("step"), HasSubstr("That was yours"));
    pick_lesson("Is it really");
    EXPECT_EQ(text_of("title"), "The question");
}

TEST_F(LessonsWindow, AClickersKeysAndTheMenusWorkWhilePresenting) {
    open_lessons();
    press_key(Qt::Key_F5);
    EXPECT_FALSE(find("sidebar")->isVisible());
    for (const auto key :
         {Qt::Key_PageDown, Qt::Key_Space, Qt::Key_Return, Qt::Key_Down, Qt::Key_PageUp, Qt::Key_Backspace})
        press_key(key);
    EXPECT_THAT(text_of("place"), AllOf(HasSubstr("Step 3 of"), Not(HasSubstr("F5"))));
    wait_until([&] { return dynamic_cast<gui::PathPlayer&>(*find("player")).now() > 0ns; });
    press_key(Qt::Key_B);
    EXPECT_TRUE(find("curtain")->isVisible());
    press_key(Qt::Key_PageDown);
    EXPECT_FALSE(find("curtain")->isVisible());
    export_to(scratch / "handout.md");
    EXPECT_THAT(read_file(scratch / "handout.md"), HasSubstr("locked pages"));

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    press_key(Qt::Key_PageDown, Qt::ControlModifier);
    click("way-back");
    press_key(Qt::Key_Home);
    EXPECT_THAT(text_of("place"), HasSubstr("Step 1 of"));
    press_key(Qt::Key_N);
    EXPECT_EQ(text_of("question"), "Is it really zero-copy?");
    press_key(Qt::Key_Escape);
    EXPECT_TRUE(find("sidebar")->isVisible());
}

TEST_F(LessonsWindow, OneClickPastTheEndIsTakenBack) {
    open_lessons();
    for (const auto key : {Qt::Key_Right, Qt::Key_3}) press_key(key);
    go_to_step("The answer");
    for (const auto key : {Qt::Key_PageDown, Qt::Key_PageUp}) press_key(key);
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("The answer"), HasSubstr("That was yours")));
}

TEST_F(LessonsWindow, AnAddedFolderIsRememberedAndReadAgainOnRestart) {
    scratch.write("mine/lesson.md", "# Mine\n## Before\n");
    open_lessons();
    answer_file_dialog([&] { click("add-lesson"); }, scratch / "mine");
    window.reset();
    open_lessons();
    pick_lesson("Mine");
    EXPECT_EQ(text_of("title"), "Before");
    scratch.write("mine/lesson.md", "# Mine\n## After\n");
    click("restart");
    EXPECT_EQ(text_of("title"), "After");
}

TEST_F(LessonsWindow, TheTeacherChoosesOneLanguage) {
    open_lessons();
    go_to_step("The code");
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("C++"), Not(HasSubstr("PyCUDA"))));
    press_key(Qt::Key_C);
    EXPECT_THAT(text_in("step"), AllOf(HasSubstr("PyCUDA"), Not(HasSubstr("C++"))));
    EXPECT_THAT(find("code")->accessibleName().toStdString(), HasSubstr("memcpy_htod"));
}

TEST_F(LessonsWindow, EveryLessonHasADataPathAndStepsIntoTheLabAndBack) {
    open_lessons();
    press_key(Qt::Key_F5);
    for (int lesson = find<QListWidget>("lessons")->count(); lesson > 0; --lesson) {
        const std::string question = text_of("question");
        for (int left = 8; left > 0 && find("step")->findChild<QWidget*>("player") == nullptr; --left)
            press_key(Qt::Key_Right);
        ASSERT_EQ(text_of("question"), question);
        const std::string place = text_of("place");
        press_key(Qt::Key_L);
        EXPECT_TRUE(find("curve")->isVisible()) << question;
        EXPECT_THAT(find("device")->property("currentText").toString().toStdString(), HasSubstr("Lesson: "));
        press_key(Qt::Key_Escape);
        press_key(Qt::Key_T);
        EXPECT_TRUE(find("timeline")->isVisible()) << question;
        click("way-back");
        EXPECT_EQ(text_of("place"), place);
        press_key(Qt::Key_N);
    }
}

TEST_F(LessonsWindow, AFindingLeadsToItsLesson) {
    open(fake_gpu("no-device"));
    use_file_dialog(Qt::Key_O, recording_path("pin-churn-faulty"));
    click("lesson");
    EXPECT_EQ(text_of("question"), "Is pinned memory always faster?");
}

TEST_F(LessonsWindow, TypeGrowsWithTheScreen) {
    open_lessons();
    press_key(Qt::Key_F5);
    resize_window({1366, 768});
    const int on_a_laptop = type_size();
    EXPECT_GE(on_a_laptop, 26);
    resize_window({3840, 2160});
    EXPECT_NEAR(type_size(), on_a_laptop * 3840.0 / 1366, 6);
}

TEST_F(LessonsWindow, EverySlideFitsALaptop) {
    expect_every_presented_slide_sound({1366, 768});
}

TEST_F(LessonsWindow, EverySlideFitsFullHd) {
    SKIP_IF(why_not_a_plain_build());
    expect_every_presented_slide_sound({1920, 1080});
}

TEST_F(LessonsWindow, EverySlideFits4k) {
    SKIP_IF(why_not_a_plain_build());
    expect_every_presented_slide_sound({3840, 2160});
}

TEST_F(LessonsWindow, EverySlideFitsTheWindowInPyCuda) {
    SKIP_IF(why_not_a_plain_build());
    open_lessons();
    resize_window({1366, 768});
    choose("language", "Code in PyCUDA");
    expect_every_slide_sound("window");
}

TEST_F(LessonsWindow, TheLessonsOfTheFirstReleaseStillPlay) {
    SKIP_IF(why_not_a_plain_build());
    expect_every_presented_slide_sound(
        {1366, 768}, {{"PINSCOPE_LESSONS", source_path("tests/released/lessons")}}, "released");
}

TEST_F(LessonsWindow, AStepThatIsFarTooLongBecomesSeveralSlides) {
    std::string text = "# Long\norder: -1\n## All of it\n" + std::string(300, 'W') + "\n\n";
    for (int paragraph = 0; paragraph < 30; ++paragraph)
        text += "<b>Paragraph</b> " + std::to_string(paragraph) + ".\n\n";
    scratch.write("long/lesson.md", text);
    open_lessons({{"PINSCOPE_LESSONS", scratch / "long"}});
    const auto* view = find<gui::SlideView>("step");
    ASSERT_GT(view->slides(), 1U);
    for (std::size_t slide = view->slides(); slide > 0; --slide) {
        expect_sound("long");
        press_key(Qt::Key_Right);
    }
    EXPECT_THAT(text_of("question"), HasSubstr("What are"));
}

TEST_F(LessonsWindow, RunsLiveOnTheGpu) {
    SKIP_IF(why_no_gpu());
    open({});
    go_to("Lessons");
    go_to_step("Pageable: an ordinary array");
    EXPECT_THAT(text_in("step"), HasSubstr("Run just now"));
}

}  // namespace
}  // namespace pinscope::test
