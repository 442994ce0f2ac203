#include <QApplication>
#include <QMessageBox>
#include <QProgressBar>

#include "app/gui/common/timeline_view.hpp"
#include "app/gui/lab/sweep_plot.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/lab_samples.hpp"

namespace pinscope::test {
namespace {

class LabWindow : public WindowFixture {
protected:
    [[nodiscard]] int points_shown() const { return rows_in("points"); }

    void click_point(const lab::Case& point) const {
        QTest::qWait(20);
        auto* plot = find<gui::SweepPlot>("bandwidth");
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->position_of(point).value());
    }

    void run_small_sweep(const std::string& quirks) {
        open(fake_gpu(quirks));
        type_into("from", "256K");
        type_into("to", "1M");
        click("run");
    }
};

TEST_F(LabWindow, WithoutAGpuItOpensOnTheLabelledRecording) {
    open(fake_gpu("no-device"));
    EXPECT_THAT(text_of("provenance"), AllOf(HasSubstr("H100"), HasSubstr("not from this machine")));
    EXPECT_THAT(text_of("why-no-run"), HasSubstr("cannot measure"));
    EXPECT_THAT(text_of("headline"), HasSubstr("At 256 MiB"));
    EXPECT_FALSE(find("run")->isVisible());
    EXPECT_EQ(points_shown(), 81);
    offer_screenshot("lab-recorded");
}

TEST_F(LabWindow, ThePickersChooseAmongTheRecordedPoints) {
    open(fake_gpu("no-device"));
    choose("kernel", "gather");
    choose("to", "64 MiB");
    click("staged");
    EXPECT_EQ(points_shown(), 64);
    EXPECT_THAT(text_of("headline"), HasSubstr("At 64 MiB, mapped"));
    offer_screenshot("lab-gather");
}

TEST_F(LabWindow, AClickOrAnArrowKeySelectsAPointAndShowsItsTrace) {
    open(fake_gpu("no-device"));
    click_point({.kernel = "upload", .mode = lab::Mode::pageable, .size = 64_MiB});
    EXPECT_EQ(text_of("observed"), "asked: pageable; seen: pageable");
    const auto& timeline = *find<gui::TimelineView>("timeline")->scene().timeline;
    EXPECT_EQ(timeline.rows().at(1).name, "uploads");
    EXPECT_EQ(timeline.label({analysis::TimelineItem::Kind::copy, 0}), "64 MiB pageable");
    QTest::keyClick(find("bandwidth"), Qt::Key_Left);
    EXPECT_EQ(text_of("point"), "upload, pageable, 16 MiB");
}

TEST_F(LabWindow, ARunIsSavedAndReopened) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 18);
    const std::string headline = text_of("headline");

    use_file_dialog(Qt::Key_S, scratch / "run");
    use_file_dialog(Qt::Key_O, scratch / "run.pinscope");
    EXPECT_EQ(find<QListWidget>("sidebar")->currentItem()->text(), "run.pinscope");
    EXPECT_EQ(points_shown(), 18);
    EXPECT_EQ(text_of("headline"), headline);
}

TEST_F(LabWindow, PointsAppearDuringTheRunAndCancelKeepsThem) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("stall-on-large");
    wait_until([&] { return points_shown() == 9; });
    EXPECT_EQ(find<QProgressBar>("progress")->text(), "9 of 18 points");
    click("cancel");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 9);
    EXPECT_THAT(text_of("notes"), HasSubstr("cancelled"));
}

TEST_F(LabWindow, ACrashOfTheMeasuringLeavesTheWindowAndItsPoints) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("crash-on-large");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 9);
    EXPECT_THAT(text_of("notes"), HasSubstr("signal 6"));
    EXPECT_TRUE(find("run")->isEnabled());
}

TEST_F(LabWindow, AMistypedSizeIsExplained) {
    SKIP_IF(why_no_measuring());
    open(fake_gpu());
    type_into("to", "lots");
    click("run");
    EXPECT_THAT(text_of("notes"), HasSubstr("'lots'"));
}

TEST_F(LabWindow, ABadFileGetsAMessageAndMarkupStaysText) {
    open(fake_gpu("no-device"));
    use_file_dialog(Qt::Key_O, scratch.write("odd.pinscope", format::serialise(sample_run("<b>GPU</b>"))));
    EXPECT_THAT(text_of("provenance"), HasSubstr("<b>GPU</b>"));
    EXPECT_EQ(find<QLabel>("provenance")->textFormat(), Qt::PlainText);

    use_file_dialog(Qt::Key_O, scratch.write("notes.pinscope", "shopping list"));
    const auto* message = window->findChild<QMessageBox*>();
    ASSERT_NE(message, nullptr);
    EXPECT_THAT(message->text().toStdString(), HasSubstr("notes.pinscope"));
}

TEST_F(LabWindow, RunsARealSweepOnTheGpu) {
    SKIP_IF(why_no_gpu());
    open({});
    choose("kernel", "stencil");
    click("run");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 81);
    EXPECT_THAT(text_of("provenance"), HasSubstr("Measured"));
    EXPECT_THAT(text_of("facts"), HasSubstr("verified"));
    offer_screenshot("lab-live");
}

}  // namespace
}  // namespace pinscope::test
