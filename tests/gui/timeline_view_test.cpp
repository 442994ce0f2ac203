#include <QLineEdit>
#include <QToolTip>

#include "tests/gui/recording_window.hpp"

namespace pinscope::test {
namespace {

TEST_F(RecordingWindow, TheTimelineZoomsAtTheCursorPansAndExplainsOnHover) {
    show_constructed();
    const auto& scene = timeline().scene();
    const QPoint cursor = place_of_copy(3);
    const Nanos under_cursor = scene.time_at(cursor.x());
    const Nanos whole = scene.view.duration();
    QWheelEvent wheel(cursor, timeline().mapToGlobal(cursor), {}, {0, 600}, Qt::NoButton, {},
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(&timeline(), &wheel);
    EXPECT_LT(scene.view.duration(), whole / 4);
    EXPECT_NEAR(scene.x_of(under_cursor), cursor.x(), 1);

    QTest::mousePress(&timeline(), Qt::LeftButton, {}, cursor);
    QTest::mouseMove(&timeline(), cursor + QPoint(80, 0));
    QTest::mouseRelease(&timeline(), Qt::LeftButton, {}, cursor + QPoint(80, 0));
    EXPECT_NEAR(scene.x_of(under_cursor), cursor.x() + 80, 1);

    QHelpEvent hover(QEvent::ToolTip, place_of_copy(3), {});
    QApplication::sendEvent(&timeline(), &hover);
    EXPECT_THAT(QToolTip::text().toStdString(),
                AllOf(HasSubstr("8 MiB pageable"), HasSubstr("&lt;i&gt;train.py:9")));
}

TEST_F(RecordingWindow, TheTimelineOpensOnTheSteadyStateAndWasdAndTheMinimapMoveIt) {
    show(recording_path("ordinary/ckpt"));
    const auto& scene = timeline().scene();
    const trace::Span opening = scene.view;
    EXPECT_GT(opening.start - scene.timeline->extent().start, 6900ms);
    press_key(Qt::Key_W);
    EXPECT_LT(scene.view.duration(), opening.duration());
    const Nanos start = scene.view.start;
    press_key(Qt::Key_A);
    EXPECT_LT(scene.view.start, start);
    press_key(Qt::Key_D);
    press_key(Qt::Key_S);
    EXPECT_LT(std::chrono::abs(scene.view.start - opening.start), 1us);
    QTest::mouseClick(find("minimap"), Qt::LeftButton, {}, {3, 5});
    EXPECT_LT(scene.view.start, scene.timeline->extent().start);
}

TEST_F(RecordingWindow, TheKeyboardStepsThroughCopiesAndFollowsOneToItsCall) {
    show_constructed();
    click_item({Item::Kind::copy, 1});
    for (const auto key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Return}) press_key(key);
    EXPECT_THAT(text_of("selection"), HasSubstr("it queued 8 MiB pageable"));
    EXPECT_EQ(timeline().scene().timeline->partner(timeline().scene().selected.value()),
              (Item{Item::Kind::copy, 2}));
    offer_screenshot("timeline-arrow");
    click("back");
    EXPECT_EQ(timeline().scene().selected, (Item{Item::Kind::copy, 1}));
}

TEST_F(RecordingWindow, SearchFindsAKernelAmongManyStepsThroughItAndKeepsTheSelection) {
    show(recording_path("train"));
    const std::string card = open_card();
    const std::string line = selected_in("lines");
    press_key(Qt::Key_F, Qt::ControlModifier);
    ASSERT_TRUE(find("search")->hasFocus());
    type_into("search", "Batch_norm_backward");
    wait_until_idle();
    const std::string launches = cell_of("kernels", 0, 2);
    EXPECT_EQ(rows_in("kernels"), 1);
    EXPECT_EQ(text_of("matches"), launches + " matches");
    EXPECT_THAT(find("lines")->accessibleDescription().toStdString(),
                HasSubstr("No match for 'Batch_norm_backward'"));
    type_into("search", "no such thing");
    wait_until_idle();
    EXPECT_EQ(text_of("matches"), "No match");
    press_key(Qt::Key_Escape);
    EXPECT_EQ(open_card(), card);
    EXPECT_EQ(selected_in("lines"), line);

    type_into("search", "batch_norm_backward");
    press_key(Qt::Key_Return);
    wait_until_idle();
    const int first = std::stoi(text_of("matches"));
    press_key(Qt::Key_F3);
    press_key(Qt::Key_F3);
    press_key(Qt::Key_F3, Qt::ShiftModifier);
    EXPECT_EQ(text_of("matches"), std::to_string(first + 1) + " of " + launches);
    EXPECT_THAT(text_of("selection"), HasSubstr("batch_norm_backward"));
    EXPECT_EQ(timeline().item_at(place_of(timeline().scene().selected.value())), timeline().scene().selected);
    click_tab("Kernels");
    offer_screenshot("timeline-search");
}

TEST_F(RecordingWindow, ARowFoldsByAClickOnItsNameAndOpensForWhatIsSelected) {
    show_constructed();
    const auto& scene = timeline().scene();
    const std::size_t rows = scene.shown.size();
    const std::size_t gpu = scene.timeline->row_of({Item::Kind::copy, 0}) - 1;
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, {20, scene.top_of(gpu) + 5});
    EXPECT_EQ(scene.shown.size(), rows - 1);
    click("next");
    wait_until_idle();
    EXPECT_EQ(scene.shown.size(), rows);
}

TEST_F(RecordingWindow, ADoubleClickOnARangeAndRTotalThatRangeAlone) {
    Constructed program;
    program.at(3, "x.cuda()");
    for (const char* name : {"one", "two", "three"})
        program.range(name).copy(trace::Direction::h2d, trace::HostKind::pinned, 8_MiB, 2ms);
    show(scratch.write("ranges.pinscope", program.file()));
    press_key(Qt::Key_Home);
    const Item range{Item::Kind::range, 1};
    const int top = timeline().y();
    QTest::mouseDClick(&timeline(), Qt::LeftButton, {}, place_of(range));
    press_key(Qt::Key_R);
    EXPECT_EQ(timeline().scene().range, timeline().scene().timeline->span_of(range));
    EXPECT_EQ(timeline().y(), top);
}

TEST_F(RecordingWindow, TheLinksRowsHaveOneScale) {
    show(recording_path("train"));
    const auto& scene = timeline().scene();
    const QImage image = timeline().grab().toImage();
    const auto coloured_in = [&](std::size_t row) {
        const QRect box = scene.box_of(scene.view, row);
        int count = 0;
        for (int y = box.top(); y <= box.bottom(); ++y) {
            for (int x = box.left(); x < scene.bars.right(); ++x)
                count += image.pixelColor(x, y).saturation() > 150 ? 1 : 0;
        }
        return count;
    };
    // Gigabytes go up, and a few hundred bytes come down.
    EXPECT_GT(coloured_in(scene.timeline->link_rows().at(0)),
              3 * coloured_in(scene.timeline->link_rows().at(1)));
}

}  // namespace
}  // namespace pinscope::test
