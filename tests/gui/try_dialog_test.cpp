#include <QLineEdit>
#include <QProgressBar>
#include <QSpinBox>

#include "tests/gui/window_fixture.hpp"

namespace pinscope::test {
namespace {

class TryWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    void open_dialog() const {
        click("try-it");
        wait_until([] { return QApplication::activeModalWidget() != nullptr; });
    }
    void wait_for_the_end() const {
        wait_until([&] { return find("start")->isEnabled(); });
    }

    Environment environment = [this] {
        Environment made = fake_gpu("slow-link");
        made["XDG_CACHE_HOME"] = scratch / "cache";
        return made;
    }();
};

TEST_F(TryWindow, AFindingsButtonOffersItsProgramAndShowsTheResult) {
    const std::string file = scratch / "run.pinscope";
    const std::string program = built("tests/bin/boost_subject");
    ASSERT_EQ(
        run_pinscope({"record", "--no-calibrate", "-o", file, "--", program, "round-trips"}, environment)
            .status,
        0);
    open(environment);
    use_file_dialog(Qt::Key_O, file);
    open_dialog();
    EXPECT_THAT(find<QLineEdit>("command")->text().toStdString(),
                testing::EndsWith("boost_subject round-trips"));
    EXPECT_EQ(find<QLineEdit>("folder")->text().toStdString(), scratch.folder());
    find<QSpinBox>("rounds")->setValue(2);
    click("predicts");
    EXPECT_THAT(text_of("warning"), HasSubstr("will run 4 times"));
    click("start");
    wait_for_the_end();
    EXPECT_THAT(text_in("trial"), AllOf(HasSubstr("over 2 rounds"), HasSubstr("boost took over")));
    offer_screenshot("try");
    answer_file_dialog([&] { click("save"); }, scratch / "trial.html");
    EXPECT_THAT(read_file(scratch / "trial.html"), HasSubstr("over 2 rounds"));
}

TEST_F(TryWindow, ShowsProgressAndCancelStopsTheProgram) {
    open(environment);
    go_to("Record");
    open_dialog();
    type_into("command", "no-such-program");
    click("start");
    wait_for_the_end();
    EXPECT_THAT(text_of("problem"), HasSubstr("cannot start no-such-program"));

    type_into("command", "sleep 600");
    click("predicts");
    click("start");
    wait_until([&] { return find<QProgressBar>("progress")->text() == "round 1 of 5, plain"; });
    offer_screenshot("try-running");
    click("cancel");
    wait_for_the_end();
    EXPECT_THAT(text_in("trial"), HasSubstr("Cancelled after 0 whole rounds"));
    click("cancel");
    wait_until([] { return QApplication::activeModalWidget() == nullptr; });
}

}  // namespace
}  // namespace pinscope::test
