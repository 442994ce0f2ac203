#include <QDialog>
#include <QTabBar>

#include "tests/gui/page_checks.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class StartWindow : public WindowFixture {
protected:
    [[nodiscard]] QString page() const { return find<QListWidget>("sidebar")->currentItem()->text(); }

    void click_first(const char* list) const {
        auto* files = find<QListWidget>(list);
        QTest::mouseClick(files->viewport(), Qt::LeftButton, {},
                          files->visualItemRect(files->item(0)).center());
        wait_until_idle();
    }
};

TEST_F(StartWindow, EachWayInLeadsToItsPage) {
    open(fake_gpu("no-device"));
    EXPECT_EQ(page(), "Start");
    press_key(Qt::Key_Return);
    EXPECT_EQ(text_of("question"), "What are pageable, pinned and mapped memory?");
    for (const auto& [button, title] : {std::pair("measure", "Lab"), {"record", "Record"}}) {
        go_to("Start");
        click(button);
        EXPECT_EQ(page(), title);
    }
    go_to("Start");
    answer_file_dialog([&] { click("open"); }, recording_path("train"));
    EXPECT_EQ(page(), "train");
}

TEST_F(StartWindow, AnExampleOpensWithItsDataPathAndBecomesRecent) {
    open(fake_gpu("no-device"));
    click_first("examples");
    EXPECT_EQ(page(), "denoise-1");
    EXPECT_THAT(find("picture")->accessibleName().toStdString(), HasSubstr("framework's staging buffer"));
    press_key(Qt::Key_W, Qt::ControlModifier);
    go_to("Start");
    click_first("recent-files");
    EXPECT_EQ(page(), "denoise-1 (2)");
}

TEST_F(StartWindow, TheMachineGetsOneCalmLineAndTheCauseIsInTheDetails) {
    SKIP_IF(why_no_measuring());
    open(fake_gpu("no-device"));
    EXPECT_THAT(text_of("machine"),
                AllOf(HasSubstr("No NVIDIA GPU can be used here"), Not(HasSubstr("CUDA"))));
    click("details");
    wait_until_idle();
    EXPECT_THAT(text_in("doctor"), HasSubstr("driver: failed"));
}

TEST_F(StartWindow, MeasuringBeginsAtOnceOnAGpu) {
    SKIP_IF(why_no_measuring());
    open(fake_gpu("stall-on-large"));
    EXPECT_THAT(text_of("machine"), HasSubstr("can be measured"));
    click("measure");
    wait_until([&] { return rows_in("points") > 0; });
    EXPECT_THAT(find("progress")->property("text").toString().toStdString(), HasSubstr("of 297 points"));
}

TEST_F(StartWindow, ThePagesFitAndTheCheckCanFail) {
    open(fake_gpu("no-device"));
    for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
        resize_window(size);
        for (const char* name : {"Record", "Lessons", "Start"}) {
            go_to(name);
            expect_sound(name);
        }
    }
    find("machine")->setFixedSize(60, 20);
    QTest::qWait(2);
    EXPECT_THAT(overflows_in(*window), ElementsAre(HasSubstr("machine")));
}

TEST_F(StartWindow, ItFitsAFullHdScreenAtTwiceTheScale) {
    open(fake_gpu("no-device"));
    resize_window({960, 540});
    for (const char* name : {"Start", "Lab", "Your kernel", "Record", "Lessons"}) {
        go_to(name);
        offer_screenshot(QString("small-") + name);
    }
}

}  // namespace
}  // namespace pinscope::test
