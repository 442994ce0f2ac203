#include <QClipboard>
#include <QHeaderView>
#include <QMenu>
#include <QMimeData>
#include <QSplitter>
#include <QTreeWidget>

#include "app/gui/recording/source_view.hpp"
#include "tests/gui/recording_window.hpp"

namespace pinscope::test {
namespace {

TEST_F(RecordingWindow, OpensWithTheAnswerAndTheBudgetAndLeadsToTheLoader) {
    show(recording_path("ordinary/lit_train"));
    EXPECT_THAT(text_of("answer"), HasSubstr("held up by the data loader"));
    EXPECT_THAT(find("budget")->accessibleName().toStdString(),
                testing::ContainsRegex("host [0-9.]+ ms, 54%"));
    EXPECT_THAT(open_card(), HasSubstr("the data loader at lit_train.py:65"));
    EXPECT_THAT(text_in("finding"), HasSubstr("Double num_workers"));
    click_target("budget", "host");
    wait_until_idle();
    EXPECT_TRUE(find("gaps")->isVisible());
    EXPECT_EQ(selected_in("gaps", 1), "__next__ in dataloader.py");
    EXPECT_THAT(text_of("selection"),
                testing::ContainsRegex("^idle: .* 84.2 ms in data loader at lit_train.py:65"));
    EXPECT_LT(timeline().scene().view.duration(), 300ms);
    offer_screenshot("recording-loader");
}

TEST_F(RecordingWindow, AClickOnASlowStepNamesItsLineAndNarrowsEveryTable) {
    show(recording_path("ordinary/ckpt"));
    EXPECT_EQ(text_of("scope"), "for the whole run");
    click_target("strip", "step 30: 631 ms, slow");
    wait_until_idle();
    EXPECT_THAT(text_of("headline"),
                testing::StartsWith(
                    "In step 30 (631 ms, 24.4x the median): 547 ms goes on save() at ckpt.py:41. 72 copies"));
    EXPECT_THAT(marked_source(), HasSubstr("torch.save(model.state_dict(), path)"));
    EXPECT_EQ(text_of("scope"), "for the whole run");  // Findings always are.
    click_tab("Lines");
    EXPECT_EQ(text_of("scope"), "for step 30");
    EXPECT_EQ(selected_in("lines", 3), "72");
    EXPECT_THAT(selected_in("steps", 6), testing::StartsWith("547 ms more in save()"));
    offer_screenshot("recording-slow-step");

    click_tab("Totals");
    EXPECT_THAT(text_in("notes"), HasSubstr("Transfers in step 30"));
    EXPECT_EQ(cell_of("table", 0, 2), "72");
    find("notes")->setFocus();
    press_key(Qt::Key_Escape);
    EXPECT_THAT(text_in("notes"), HasSubstr("Transfers in the whole run"));
    EXPECT_EQ(timeline().scene().range, std::nullopt);
}

TEST_F(RecordingWindow, ADroppedPinnedBufferSitsBesideTheArrayThatTookItsPlace) {
    show(recording_path("p02_pycuda_pooled_scale"));
    click_tab("Buffers");
    EXPECT_EQ(cell_of("buffers", 0, 1), "pinned, unused: see 2");
    EXPECT_EQ(cell_of("buffers", 1, 1), "pageable, instead of 1");
    click_row("buffers", 0);
    EXPECT_THAT(marked_source(), HasSubstr("GUILTY pinned-unused"));
    EXPECT_THAT(text_of("verdict"), HasSubstr("p02_pycuda_pooled_scale.py:13 copied buffer 2"));
    EXPECT_THAT(open_card(), HasSubstr("pinned-unused"));
    offer_screenshot("recording-buffers");
    click_row("buffers", 1);
    ASSERT_EQ(rows_in("uses"), 8);
    click_row("uses", 5);
    wait_until_idle();
    EXPECT_EQ(text_of("matches"), "6 of 8: buffer 2");
    EXPECT_THAT(text_of("selection"), HasSubstr("64 MiB pageable"));
}

TEST_F(RecordingWindow, ACardShowsBothPathsCopiesItsFixAndGoesToItsCopies) {
    show(recording_path("p02_pycuda_pooled_scale"));
    EXPECT_EQ(open_card(), "pageable-transfer at p02_pycuda_pooled_scale.py:15, saves at most 169 ms in all");
    EXPECT_THAT(find("picture")->accessibleName().toStdString(),
                testing::ContainsRegex("Now: .*pageable array. After the fix: .*pinned array"));
    click("copy");
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr("get(ary=landed)"));
    wait_until_idle();
    click("show-in-timeline");
    wait_until_idle();
    EXPECT_THAT(text_of("selection"), AllOf(HasSubstr("to download"), HasSubstr(".py:15")));
    EXPECT_LT(timeline().scene().view.duration(), 70ms);
    EXPECT_THAT(open_card(), HasSubstr(".py:15"));
    click("next-card");
    EXPECT_THAT(open_card(), HasSubstr(".py:13"));
    QTest::qWait(20);
    click("lesson");
    EXPECT_TRUE(find("step")->isVisible());
}

TEST_F(RecordingWindow, EveryViewFitsALaptopAndHasItsNames) {
    show(recording_path("ordinary/ckpt"));
    resize_window({1366, 700});
    for (const char* tab : {"Findings", "Lines", "Buffers", "Kernels", "Gaps", "Steps", "Charts", "Totals"}) {
        click_tab(tab);
        expect_sound(QString("recording-") + tab);
    }
    press_key(Qt::Key_F11);
    QTest::qWait(20);
    EXPECT_GT(timeline().height(), 550);
    EXPECT_FALSE(find("sidebar")->isVisible());
    expect_sound("recording-whole-window");
    press_key(Qt::Key_Escape);
    EXPECT_TRUE(find("sidebar")->isVisible() && find("views")->isVisible());
}

TEST_F(RecordingWindow, SelectionIsSharedAndBackAndForwardRetraceIt) {
    show_constructed();
    click_item({Item::Kind::copy, 11});
    EXPECT_THAT(marked_source(), HasSubstr("y.cpu()"));
    EXPECT_EQ(selected_in("lines"), "<i>train.py:10");
    EXPECT_THAT(text_of("selection"), HasSubstr("64 MiB pinned"));
    EXPECT_EQ(open_card(), "");
    const trace::Span view = timeline().scene().view;

    click_tab("Lines");
    click_row("lines", 0);
    wait_until_idle();
    EXPECT_THAT(marked_source(), HasSubstr("<b>batch</b>"));
    EXPECT_THAT(open_card(), HasSubstr("pageable-transfer at <i>train.py:9"));
    EXPECT_EQ(text_of("matches"), "20 marked: <i>train.py:9");

    timeline().set_view({view.start, view.start + 1ms});
    press_key(Qt::Key_Left, Qt::AltModifier);
    wait_until([&] { return find("forward")->isEnabled(); });
    EXPECT_THAT(marked_source(), HasSubstr("y.cpu()"));
    EXPECT_EQ(timeline().scene().selected, (Item{Item::Kind::copy, 11}));
    EXPECT_EQ(timeline().scene().view, view);
    click("forward");
    EXPECT_THAT(marked_source(), HasSubstr("<b>batch</b>"));
    EXPECT_FALSE(find("forward")->isEnabled());
}

TEST_F(RecordingWindow, AKernelWithNoStackLeavesNoOtherLineOnShow) {
    show(recording_path("train"));
    ASSERT_NE(marked_source(), "");
    click_item({Item::Kind::launch, 40'000});
    EXPECT_EQ(text_of("source-title"), "No line");
    EXPECT_EQ(marked_source() + open_card() + selected_in("lines"), "");
    EXPECT_THAT(text_of("selection"), testing::StartsWith(selected_in("kernels") + ": "));
}

TEST_F(RecordingWindow, TheMarkedLineIsInViewWithItsCostAndLibrariesAreFoldedAway) {
    open(fake_gpu("no-device"));
    for (const auto& path :
         {recording_path("every_call"), recording_path("host-buffer-race-faulty"),
          source_path("docs/examples/denoise-3.pinscope"), recording_path("ordinary/ckpt")}) {
        add(path);
        EXPECT_NE(marked_source(), "") << path;
    }
    EXPECT_EQ(dynamic_cast<gui::SourceView&>(*find("source")).cost_at(41), "idle 1.55 s");
    const QTreeWidgetItem* fold = find<QTreeWidget>("frames")->topLevelItem(0);
    EXPECT_THAT(fold->text(0).toStdString(), HasSubstr("library frames: serialization.py"));
    EXPECT_FALSE(fold->isExpanded());
}

TEST_F(RecordingWindow, LinesCanBeReadAsATreeOfCallers) {
    show(recording_path("ordinary/ckpt"));
    click_tab("Lines");
    click("as-tree");
    auto* tree = find<QTreeWidget>("callers");
    QTreeWidgetItem* caller = tree->topLevelItem(0)->child(0)->child(0);
    EXPECT_EQ(tree->topLevelItem(0)->text(0), "ckpt.py:41");
    EXPECT_EQ(caller->text(0) + ' ' + caller->text(1), "from ckpt.py:45 in <module> 288");
    QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualItemRect(caller).center());
    EXPECT_EQ(marked_source(), "h.run(main)");
    offer_screenshot("recording-callers");
}

TEST_F(RecordingWindow, TwoBuffersOfOneLineAreToldApartWithoutScrolling) {
    show(recording_path("c18_cuda_frame_calibration-deep"));
    click_tab("Lines");
    std::set<std::string> rows;
    for (int row = 0; row < rows_in("lines"); ++row)
        rows.insert(cell_of("lines", row, 0) + cell_of("lines", row, 1) + cell_of("lines", row, 2));
    EXPECT_EQ(std::ssize(rows), rows_in("lines"));
    expect_sound("recording-two-buffers");
}

TEST_F(RecordingWindow, TheTableSortsByAmountAndFilters) {
    show_constructed();
    click_tab("Lines");
    QHeaderView* header = find<QTableView>("lines")->horizontalHeader();
    const QPoint bytes(header->sectionViewportPosition(4) + 12, 5);
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, bytes);
    EXPECT_EQ(cell_of("lines", 0, 4), "80 MiB");
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, bytes);
    EXPECT_EQ(cell_of("lines", 0, 4), "128 MiB");
    type_into("search", "PAGEABLE");
    EXPECT_EQ(rows_in("lines"), 1);
    EXPECT_EQ(cell_of("lines", 0, 0), "<i>train.py:9");
    type_into("search", "y.cpu");
    EXPECT_EQ(cell_of("lines", 0, 0), "<i>train.py:10");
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
    EXPECT_THAT(text_of("answer"), HasSubstr("no GPU activity"));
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
    click_tab("Charts");
    for (const auto& [theme, is_dark] : {std::pair("dark-theme", true), {"light-theme", false}}) {
        find<QAction>(theme)->trigger();
        QTest::qWait(30);
        for (const char* picture : {"chart", "timeline"})
            EXPECT_EQ(find(picture)->grab().toImage().pixelColor(8, 1).lightness() < 128, is_dark) << picture;
    }
}

}  // namespace
}  // namespace pinscope::test
