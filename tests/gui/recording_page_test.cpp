#include <QHeaderView>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSplitter>
#include <QToolTip>

#include "app/gui/common/timeline_view.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class RecordingWindow : public WindowFixture {
protected:
    void show(const std::string& path) {
        open(fake_gpu("no-device"));
        use_file_dialog(Qt::Key_O, path);
    }

    /// Ten slow uploads from line 9, and then two downloads from line 10.
    void show_constructed() {
        Constructed program;
        program.at(9, "x = <b>batch</b>.cuda()", "<i>train.py");
        for (int round = 0; round < 10; ++round)
            program.copy(trace::Direction::h2d, trace::HostKind::pageable, 8_MiB, 2ms).kernel(100us);
        program.at(10, "y.cpu()", "<i>train.py");
        for (int round = 0; round < 2; ++round)
            program.copy(trace::Direction::d2h, trace::HostKind::pinned, 64_MiB, 1300us);
        show(scratch.write("made.pinscope", program.file()));
    }

    [[nodiscard]] gui::TimelineView& timeline() const { return *find<gui::TimelineView>("timeline"); }

    [[nodiscard]] QPoint place_of_copy(std::uint32_t row) const {
        const auto& scene = timeline().scene();
        const analysis::TimelineItem item{analysis::TimelineItem::Kind::copy, row};
        return scene.box_of(scene.timeline->span_of(item), scene.timeline->row_of(item)).center();
    }

    [[nodiscard]] std::string marked_source() const {
        return find<QPlainTextEdit>("source")->textCursor().block().text().toStdString();
    }
};

TEST_F(RecordingWindow, OpensWithTheAnswerAndTheBudget) {
    show(recording_path("ordinary/lit_train"));
    EXPECT_THAT(text_of("answer"), HasSubstr("held up by the data loader"));
    EXPECT_THAT(find("shares")->accessibleName().toStdString(),
                testing::ContainsRegex("host [0-9.]+ ms, 54%"));
    EXPECT_TRUE(find("time")->isVisible());
    EXPECT_THAT(text_in("time"),
                AllOf(HasSubstr("58 steps"), HasSubstr("slow steps"), HasSubstr("Double num_workers")));
    offer_screenshot("recording-time");
}

TEST_F(RecordingWindow, ARealRecordingOpensOnItsFirstFindingAndItsLine) {
    show(recording_path("p02_pycuda_pooled_scale"));
    EXPECT_EQ(cell_of("findings", 0, 0), "pageable-transfer");
    EXPECT_THAT(marked_source(), HasSubstr("GUILTY pageable-transfer"));
    EXPECT_THAT(text_in("finding"), HasSubstr("Fix, in PyCUDA"));
    for (const char* tab : {"Findings", "By line", "Sizes", "Bandwidth", "Locked RAM", "Totals"}) {
        click_tab(tab);
        offer_screenshot(QString("recording-") + tab);
    }
    click_tab("Findings");
    click_row("findings", rows_in("findings") - 1);
    EXPECT_THAT(marked_source(), HasSubstr("GUILTY pinned-unused"));
}

TEST_F(RecordingWindow, SelectionIsSharedBetweenTimelineTableAndSource) {
    show_constructed();
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, place_of_copy(11));
    EXPECT_THAT(marked_source(), HasSubstr("y.cpu()"));
    EXPECT_EQ(find<QTableView>("lines")->currentIndex().row(), 1);
    EXPECT_THAT(text_of("selection"), HasSubstr("64 MiB pinned"));

    click_tab("By line");
    click_row("lines", 0);
    EXPECT_THAT(marked_source(), HasSubstr("<b>batch</b>"));
    EXPECT_THAT(text_in("finding"), HasSubstr("pageable memory"));
    const auto& scene = timeline().scene();
    EXPECT_EQ(scene.marked.begin()->second.pieces(scene.view, 1ns).size(), 10U);
}

TEST_F(RecordingWindow, TheTableSortsByAmountAndFilters) {
    show_constructed();
    click_tab("By line");
    QHeaderView* header = find<QTableView>("lines")->horizontalHeader();
    const QPoint bytes(header->sectionViewportPosition(4) + 12, 5);
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, bytes);
    EXPECT_EQ(cell_of("lines", 0, 4), "80 MiB");
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, bytes);
    EXPECT_EQ(cell_of("lines", 0, 4), "128 MiB");
    type_into("filter", "PAGEABLE");
    EXPECT_EQ(rows_in("lines"), 1);
    EXPECT_EQ(cell_of("lines", 0, 0), "<i>train.py:9");
}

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

TEST_F(RecordingWindow, ASelectedRangeHasItsOwnTotals) {
    show_constructed();
    QTest::mousePress(&timeline(), Qt::LeftButton, Qt::ShiftModifier, place_of_copy(1));
    QTest::mouseMove(&timeline(), place_of_copy(4));
    QTest::mouseRelease(&timeline(), Qt::LeftButton, Qt::ShiftModifier, place_of_copy(4));
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("3 copies moved 24 MiB"));
    EXPECT_EQ(rows_in("lines"), 1);
    click("whole-run");
    EXPECT_THAT(text_of("headline"), HasSubstr("12 copies"));
}

TEST_F(RecordingWindow, TheKeyboardStepsThroughCopiesAndFollowsOneToItsCall) {
    show_constructed();
    for (const auto key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Right, Qt::Key_Return})
        QTest::keyClick(&timeline(), key);
    EXPECT_EQ(timeline().scene().selected, (analysis::TimelineItem{analysis::TimelineItem::Kind::call, 2}));
    EXPECT_THAT(text_of("selection"), HasSubstr("it queued 8 MiB pageable"));
}

TEST_F(RecordingWindow, ExportsReportsAndPictures) {
    show_constructed();
    click_tab("Sizes");
    for (const auto& [name, start] :
         std::map<std::string, std::string>{{"r.html", "<!DOCTYPE"}, {"r.pdf", "%PDF"}, {"r.csv", "file,"}}) {
        use_file_dialog(Qt::Key_E, scratch / name);
        EXPECT_THAT(read_file(scratch / name), testing::StartsWith(start));
    }
    for (const char* picture : {"chart", "timeline"}) {
        find(picture)->setFocus();
        const std::string path = scratch / picture;
        use_file_dialog(Qt::Key_P, path + ".svg");
        EXPECT_THAT(read_file(path + ".svg"), HasSubstr(">pageable</text>"));
        use_file_dialog(Qt::Key_P, path);
        EXPECT_EQ(QImage(QString::fromStdString(path + ".png")).size(), 2 * find(picture)->size());
    }
}

TEST_F(RecordingWindow, ComparesWithAnEarlierRun) {
    show(recording_path("pageable-transfer-fixed"));
    offer_screenshot("recording-clean");
    use_file_dialog(Qt::Key_D, recording_path("pageable-transfer-faulty"));
    EXPECT_THAT(text_of("lead"), HasSubstr("1 fixed, 0 new"));
    offer_screenshot("comparison");
    use_file_dialog(Qt::Key_E, scratch / "change.md");
    EXPECT_THAT(read_file(scratch / "change.md"), HasSubstr("Before and after"));
}

TEST_F(RecordingWindow, ADroppedTraceIsImported) {
    open(fake_gpu("no-device"));
    QMimeData dropped;
    dropped.setUrls({QUrl::fromLocalFile(
        QString::fromStdString(source_path("tests/import/fixtures/kineto_cpu_only.json")))});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &drop);
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("no GPU activity"));
    offer_screenshot("recording-empty");
}

TEST_F(RecordingWindow, ACancelledLoadAddsNoPage) {
    open(fake_gpu("no-device"));
    const int pages = find<QListWidget>("sidebar")->count();
    window->open_files({QString::fromStdString(recording_path("every_call"))});
    click("cancel-task");
    wait_until_idle();
    EXPECT_EQ(find<QListWidget>("sidebar")->count(), pages);
}

TEST_F(RecordingWindow, RemembersRecentFilesAndItsLayoutAndFitsALaptop) {
    show_constructed();
    EXPECT_LE(window->minimumSizeHint().width(), 1300);
    EXPECT_LE(window->minimumSizeHint().height(), 690);
    QSplitterHandle* handle = find<QSplitter>("recording-down")->handle(1);
    QTest::mousePress(handle, Qt::LeftButton, {}, {5, 1});
    QTest::mouseMove(handle, {5, -60});
    QTest::mouseRelease(handle, Qt::LeftButton, {}, {5, 1});
    const auto share = [&] { return static_cast<double>(timeline().height()) / window->height(); };
    const double left_at = share();
    window->close();

    open({});
    auto* recent = find<QMenu>("recent");
    emit recent->aboutToShow();
    recent->actions().front()->trigger();
    wait_until_idle();
    EXPECT_NEAR(share(), left_at, 0.03);
}

TEST_F(RecordingWindow, TheThemeReachesThePlots) {
    show_constructed();
    click_tab("Sizes");
    for (const auto& [theme, is_dark] : {std::pair("dark-theme", true), {"light-theme", false}}) {
        find<QAction>(theme)->trigger();
        QTest::qWait(30);
        for (const char* picture : {"chart", "timeline"})
            EXPECT_EQ(find(picture)->grab().toImage().pixelColor(8, 1).lightness() < 128, is_dark) << picture;
    }
}

}  // namespace
}  // namespace pinscope::test
