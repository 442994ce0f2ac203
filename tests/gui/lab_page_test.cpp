#include <QApplication>
#include <QMessageBox>
#include <QProgressBar>

#include "app/gui/common/path_player.hpp"
#include "app/gui/common/timeline/timeline_view.hpp"
#include "app/gui/lab/sweep_plot.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/lab_samples.hpp"

namespace pinscope::test {
namespace {

class LabWindow : public WindowFixture {
protected:
    [[nodiscard]] int points_shown() const { return rows_in("points"); }

    void click_point(const lab::Case& point) const {
        QTest::qWait(20);
        auto* plot = find<gui::SweepPlot>("curve");
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->position_of(point).value());
    }

    void open_lab(const Environment& environment) {
        open(environment);
        go_to("Lab");
    }

    void run_small_sweep(const std::string& quirks) {
        open_lab(fake_gpu(quirks));
        type_into("from", "256K");
        type_into("to", "1M");
        click("run");
    }

    [[nodiscard]] gui::PathPlayer& player() const { return dynamic_cast<gui::PathPlayer&>(*find("player")); }
    [[nodiscard]] std::string spoken(const char* picture) const {
        return find(picture)->accessibleName().toStdString();
    }

    [[nodiscard]] std::vector<std::string> lanes() const {
        std::vector<std::string> names;
        for (const auto& lane : player().picture().lanes) names.push_back(lane.name);
        return names;
    }

    void expect_every_view_sound(const QString& name) const {
        for (const char* tab : {"Overview", "Data path", "One pass", "Cost of pinning", "Trace", "Table"}) {
            click_tab(tab);
            expect_sound("lab-" + name + '-' + tab);
        }
    }
};

TEST_F(LabWindow, ItsReportHoldsWhatWasPickedUnlessMoreIsAskedFor) {
    open_lab(fake_gpu("no-device"));
    ask_to_export();
    EXPECT_EQ(find("scope")->property("currentText").toString().toStdString(),
              "Every kernel, in the picked modes and sizes: 297 points");
    QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Escape);
    choose("kernel", "gather");
    click_tab("One pass");
    ask_to_export();
    offer_screenshot("export-lab");
    export_to(scratch / "picked.html");
    const std::string html = read_file(scratch / "picked.html");
    EXPECT_THAT(html, AllOf(HasSubstr("Every point of gather"), Not(HasSubstr("Every point of upload")),
                            Not(HasSubstr("write-combined"))));
    EXPECT_LT(html.find("Which kind of memory wins"), html.find("gather: "));
    ask_to_export();
    choose("scope", "All that was measured");
    export_to(scratch / "all.csv");
    EXPECT_THAT(read_file(scratch / "all.csv"),
                AllOf(HasSubstr("upload,write-combined"), HasSubstr("gather,")));
}

TEST_F(LabWindow, WithoutAGpuItOpensOnAMapOfThreeRecordedModes) {
    open_lab(fake_gpu("no-device"));
    EXPECT_THAT(text_of("provenance"), AllOf(HasSubstr("NVIDIA H"), HasSubstr("not from this machine")));
    EXPECT_EQ(text_of("why-no-run"), "No NVIDIA GPU can be used here, so these are recorded points.");
    EXPECT_THAT(text_of("headline"), testing::StartsWith("Of 99 cases, "));
    EXPECT_TRUE(find("map")->isVisible());
    EXPECT_FALSE(find("run")->isVisible() || find("staged")->isVisible());
    EXPECT_EQ(points_shown(), 27);
}

TEST_F(LabWindow, ThePickersChooseAmongTheRecordedPoints) {
    open_lab(fake_gpu("no-device"));
    choose("kernel", "gather");
    choose("to", "64 MiB");
    click("more-modes");
    QTest::qWait(20);
    click("staged");
    click_tab("Data path");
    EXPECT_EQ(points_shown(), 32);
    EXPECT_THAT(text_of("headline"), AllOf(HasSubstr("At 64 MiB, mapped wins"), HasSubstr("a lookup")));
}

TEST_F(LabWindow, ACellOpensItsCurveItsDataPathAndItsTrace) {
    open_lab(fake_gpu("no-device"));
    click_target("map", "reuse. At 64 MiB");
    EXPECT_TRUE(find("curve")->isVisible() && player().isVisible());
    EXPECT_THAT(text_of("headline"), HasSubstr("At 64 MiB, pinned wins"));
    EXPECT_THAT(lanes(), ElementsAre("pageable", "pinned", "mapped"));
    EXPECT_THAT(spoken("data-path"),
                AllOf(HasSubstr("reuse at 64 MiB"), HasSubstr("driver's staging buffer")));

    click_point({.kernel = "reuse", .mode = lab::Mode::pageable, .size = 16_MiB});
    const auto& timeline = *find<gui::TimelineView>("timeline")->scene().timeline;
    EXPECT_EQ(timeline.label({analysis::TimelineItem::Kind::copy, 0}), "16 MiB pageable");
    press_key(Qt::Key_Left);
    EXPECT_EQ(text_of("point"), "reuse, pageable, 4 MiB");
    click("race");
    EXPECT_THAT(lanes(), ElementsAre("pageable"));
}

TEST_F(LabWindow, TheMapWorksFromTheKeyboard) {
    open_lab(fake_gpu("no-device"));
    press_key(Qt::Key_F6);
    for (const auto key : {Qt::Key_Down, Qt::Key_Left, Qt::Key_Left}) press_key(key);
    EXPECT_THAT(find("map")->accessibleDescription().toStdString(), HasSubstr("download. At 16 MiB"));
    press_key(Qt::Key_Return);
    EXPECT_THAT(spoken("data-path"), HasSubstr("download at 16 MiB"));
}

TEST_F(LabWindow, TheReplayPlaysPausesAndIsScrubbed) {
    open_lab(fake_gpu("no-device"));
    click_target("map", "stencil. At 64 MiB");
    EXPECT_FALSE(player().now());
    click("play");
    wait_until([&] { return player().now() > 0ns; });
    click("play");
    const auto paused = player().now();
    QTest::qWait(80);
    EXPECT_EQ(player().now(), paused);

    const QImage earlier = find("data-path")->grab().toImage();
    find("scrubber")->setFocus();
    for (const auto key : {Qt::Key_Home, Qt::Key_PageUp}) press_key(key);
    EXPECT_EQ(player().now(), player().picture().duration() / 10);
    EXPECT_NE(find("data-path")->grab().toImage(), earlier);
    offer_screenshot("lab-replay");
    use_file_dialog(Qt::Key_P, scratch / "path.svg");
    EXPECT_THAT(read_file(scratch / "path.svg"), HasSubstr("PCIe link"));
}

TEST_F(LabWindow, TheWinnerOfTheHeadlineHasTheShortestBar) {
    open_lab(fake_gpu("no-device"));
    click_target("map", "latency. At 256 MiB");
    click_tab("One pass");
    EXPECT_THAT(text_of("headline"),
                AllOf(HasSubstr("pageable and pinned are level"), HasSubstr("for mapped")));
    EXPECT_THAT(spoken("pass"), testing::ContainsRegex("pinned: [^:]* ns a read. mapped: [^:]* µs a read"));
    click_tab("Cost of pinning");
    EXPECT_THAT(text_of("headline"), HasSubstr("Pinning pays for itself after"));
}

TEST_F(LabWindow, AModeThatWasSeenAsItsKindReadsAsAllWell) {
    open_lab(fake_gpu("no-device"));
    choose("kernel", "stencil");
    click("more-modes");
    QTest::qWait(20);
    click("overlapped");
    click_tab("One pass");
    click_target("pass", "overlapped");
    EXPECT_EQ(text_of("observed"), "As asked: 64 copies, pinned, in pieces.");
    EXPECT_THAT(lanes(), ElementsAre("pageable", "mapped", "overlapped"));
}

TEST_F(LabWindow, EveryViewFitsWithThreeModesOrNine) {
    open_lab(fake_gpu("no-device"));
    choose("kernel", "stencil");
    for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
        resize_window(size);
        expect_every_view_sound("three");
    }
    click("more-modes");
    QTest::qWait(20);
    for (const auto& mode : lab::all_modes()) {
        if (!lab::is_basic(mode.mode)) click(std::string(mode.name).c_str());
    }
    expect_every_view_sound("nine");
    resize_window({1366, 768});
    expect_every_view_sound("nine");
}

TEST_F(LabWindow, AKeptRunIsLaidUnderAnotherAlsoAfterARestart) {
    SKIP_IF(why_no_measuring());
    open_lab(fake_gpu("no-device"));
    click("keep-baseline");
    click_tab("One pass");
    EXPECT_EQ(text_of("detail"),
              "Beside the baseline, pageable is level, pinned is level and mapped is level.");
    window.reset();

    run_small_sweep("");
    wait_until_idle();
    choose("baseline", "The run that was kept");
    click_tab("One pass");
    EXPECT_THAT(text_of("provenance"), HasSubstr("Baseline: NVIDIA H"));
    EXPECT_THAT(spoken("pass"), HasSubstr("mapped, baseline"));
    EXPECT_EQ(std::ranges::count(find<gui::SweepPlot>("curve")->chart().series, true,
                                 &report::Chart::Series::is_faint),
              3);
    answer_file_dialog([&] { click("open-baseline"); }, source_path("tests/released/lab-h100.pinscope"));
    EXPECT_THAT(text_of("provenance"), HasSubstr("Baseline: NVIDIA H100"));
}

TEST_F(LabWindow, ARunIsSavedAndReopened) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 6);
    const std::string headline = text_of("headline");

    use_file_dialog(Qt::Key_S, scratch / "run");
    use_file_dialog(Qt::Key_O, scratch / "run.pinscope");
    EXPECT_EQ(find<QListWidget>("sidebar")->currentItem()->text(), "run");
    EXPECT_EQ(points_shown(), 6);
    EXPECT_EQ(text_of("headline"), headline);
}

TEST_F(LabWindow, PointsAppearDuringTheRunAndCancelKeepsThem) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("stall-on-large");
    wait_until([&] { return points_shown() == 3; });
    EXPECT_EQ(find<QProgressBar>("progress")->text(), "3 of 6 points");
    click("cancel");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 3);
    EXPECT_THAT(text_of("notes"), HasSubstr("cancelled"));
}

TEST_F(LabWindow, ACrashOfTheMeasuringLeavesTheWindowAndItsPoints) {
    SKIP_IF(why_no_measuring());
    run_small_sweep("crash-on-large");
    wait_until_idle();
    EXPECT_EQ(points_shown(), 3);
    EXPECT_THAT(text_of("notes"), HasSubstr("signal 6"));
    EXPECT_TRUE(find("run")->isEnabled());
}

TEST_F(LabWindow, AMistypedSizeIsExplained) {
    SKIP_IF(why_no_measuring());
    open_lab(fake_gpu());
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
    resize_window({1366, 768});
    click("measure");
    wait_until_idle();
    EXPECT_THAT(text_of("provenance"), HasSubstr("Measured"));
    EXPECT_THAT(text_of("headline"), HasSubstr("Of 99 cases"));
    expect_sound("lab-live-map");
    click_target("map", "stencil. At 64 MiB");
    EXPECT_THAT(text_of("facts"), HasSubstr("verified"));
    expect_sound("lab-live");
}

}  // namespace
}  // namespace pinscope::test
