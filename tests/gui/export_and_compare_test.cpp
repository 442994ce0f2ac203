#include <QComboBox>
#include <QLineEdit>

#include "tests/gui/recording_window.hpp"

namespace pinscope::test {
namespace {

TEST_F(RecordingWindow, TheExportDialogSuggestsANamePreviewsAndSaysWhenItIsDone) {
    show(recording_path("p02_pycuda_pooled_scale"));
    ask_to_export();
    EXPECT_THAT(find<QLineEdit>("file")->text().toStdString(),
                testing::EndsWith("/p02_pycuda_pooled_scale-report.html"));
    type_into("title", "<b>Monday</b>");
    type_into("note", "For the team.");
    click("findings-section");
    QTest::qWait(20);
    EXPECT_THAT(text_in("preview"), AllOf(testing::StartsWith("<b>Monday</b>\nFor the team."),
                                          HasSubstr("What to do"), Not(HasSubstr("Fix, in"))));
    offer_screenshot("export");
    export_to(scratch / "r.html");
    EXPECT_THAT(read_file(scratch / "r.html"),
                AllOf(HasSubstr("<h1>&lt;b&gt;Monday"), HasSubstr("For the team."), HasSubstr("Appendix"),
                      Not(HasSubstr("Fix, in"))));
    EXPECT_TRUE(find("task")->isVisible());
    EXPECT_EQ(text_of("task"), "Exported to " + scratch / "r.html");

    ask_to_export();
    EXPECT_EQ(find<QLineEdit>("title")->text(), "<b>Monday</b>");
    for (const char* section : {"summary", "steps", "charts", "tables", "notes"})
        click((std::string(section) + "-section").c_str());
    export_to(scratch / "empty.html");
    EXPECT_EQ(text_of("problem"), "Tick at least one section.");
}

TEST_F(RecordingWindow, TheExportDialogObjectsBeforeItWritesAnything) {
    open(fake_gpu("no-device"));
    go_to("Lessons");
    ask_to_export();
    EXPECT_EQ(find<QComboBox>("format")->findText("csv", Qt::MatchStartsWith), -1);
    for (const auto& [name, objection] :
         {std::pair("handout.csv", "A lesson has no figures"), {"none/handout.pdf", "There is no folder"}}) {
        export_to(scratch / name);
        EXPECT_THAT(text_of("problem"), HasSubstr(objection));
        EXPECT_FALSE(std::filesystem::exists(scratch / name));
    }
}

TEST_F(RecordingWindow, ExportsReportsAndPictures) {
    show(recording_path("pageable-transfer-faulty"));
    click_tab("Charts");
    for (const auto& [name, start] :
         std::map<std::string, std::string>{{"r.pdf", "%PDF"}, {"r.csv", "file,"}}) {
        export_to(scratch / name);
        EXPECT_THAT(read_file(scratch / name), testing::StartsWith(start));
    }
    for (const char* picture : {"chart", "timeline"}) {
        find(picture)->setFocus();
        const std::string path = scratch / picture;
        use_file_dialog(Qt::Key_P, path + ".svg");
        EXPECT_THAT(read_file(path + ".svg"), testing::ContainsRegex(">pageable( uploads)?</text>"));
        use_file_dialog(Qt::Key_P, path);
        EXPECT_EQ(QImage(QString::fromStdString(path + ".png")).size(), 2 * find(picture)->size());
    }
}

TEST_F(RecordingWindow, ComparesWithAnEarlierFile) {
    show(recording_path("pageable-transfer-fixed"));
    offer_screenshot("recording-clean");
    use_file_dialog(Qt::Key_D, recording_path("pageable-transfer-faulty"));
    EXPECT_THAT(text_in("comparison"), AllOf(testing::StartsWith("A gain: pageable-transfer-fixed is "),
                                             HasSubstr("1 fixed, 0 new")));
    export_to(scratch / "change.md");
    EXPECT_THAT(read_file(scratch / "change.md"),
                HasSubstr("Before and after: pageable-transfer-faulty and"));
}

TEST_F(RecordingWindow, ComparesOpenFilesTellsALossFromAGainAndSwaps) {
    show(source_path("docs/examples/denoise-2.pinscope"));
    add(source_path("docs/examples/denoise-3.pinscope"));
    add(recording_path("pin-churn-fixed"));
    add(source_path("docs/examples/denoise-1.pinscope"));
    EXPECT_EQ(window->windowTitle(), "denoise-1 – pinscope");
    press_key(Qt::Key_D, Qt::ControlModifier);
    wait_until_idle();
    EXPECT_EQ(text_of("lead"), "A loss: denoise-1 is 7.91 times slower than denoise-3.");
    EXPECT_THAT(text_in("comparison"), Not(HasSubstr("1 fixed")));
    expect_sound("comparison-loss");
    click("swap");
    wait_until_idle();
    EXPECT_EQ(text_of("lead"), "A gain: denoise-3 is 7.91 times faster than denoise-1.");
    EXPECT_EQ(window->windowTitle(), "denoise-1 → denoise-3 – pinscope");
    expect_sound("comparison");
    choose("after", "denoise-2");
    wait_until_idle();
    EXPECT_THAT(text_of("lead"), testing::StartsWith("A gain: denoise-2 is "));
}

TEST_F(RecordingWindow, FilesOfOneNameAreToldApartByTheirFolders) {
    const std::string content = read_file(recording_path("pin-churn-fixed"));
    show(scratch.write("old/run.pinscope", content));
    add(scratch.write("new/run.pinscope", content));
    const auto* sidebar = find<QListWidget>("sidebar");
    EXPECT_EQ(sidebar->item(sidebar->count() - 2)->text() + ' ' + sidebar->item(sidebar->count() - 1)->text(),
              "old/run new/run");
}

}  // namespace
}  // namespace pinscope::test
