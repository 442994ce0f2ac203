#include <QComboBox>
#include <QDialog>
#include <QPlainTextEdit>

#include "core/base/text.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/ssh_server.hpp"

namespace pinscope::test {
namespace {

/// The window has no GPU. The far side has the real one, if there is one, and otherwise the fake.
class RemoteWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_ssh()); }

    void open_beside_server(const std::string& quirks = "") {
        Environment far = quirks.empty() && why_no_gpu().empty() ? Environment() : fake_gpu(quirks);
        if (const char* libraries = std::getenv("LD_LIBRARY_PATH"))
            far.try_emplace("LD_LIBRARY_PATH", libraries);
        far.try_emplace("XDG_CACHE_HOME", built("tests/far-cache"));
        Environment near = server.emplace(far).client_environment();
        near["CUDA_VISIBLE_DEVICES"] = "-1";
        open(near);
    }

    void pick_machine(const QString& name) const {
        auto* machines = find<QComboBox>("machine");
        ASSERT_GE(machines->findText(name), 0);
        machines->setCurrentText(name);
        emit machines->activated(machines->currentIndex());
    }

    void pick_and_wait(const QString& name) const {
        pick_machine(name);
        wait_until_idle();
    }

    [[nodiscard]] std::string device() const {
        return find<QComboBox>("device")->currentText().toStdString();
    }

    void start_recording(const std::string& steps) {
        open_beside_server("far");
        go_to("Record");
        pick_machine("gpu");
        type_into("command", QString::fromStdString(shell_quoted(built("tests/bin/subject")) + ' ' + steps));
        type_into("file", QString::fromStdString(scratch / "run.pinscope"));
        click("start");
        wait_until([&] { return text_of("totals").starts_with("3 pageable copies (192 KiB)"); });
    }

    std::optional<SshServer> server;
};

TEST_F(RemoteWindow, TheLabMeasuresOnAHostOfTheUsersSettingsAndKeepsThoseResults) {
    open_beside_server();
    go_to("Lab");
    EXPECT_THAT(device(), HasSubstr("Recorded"));
    pick_and_wait("gpu");
    EXPECT_THAT(device(), HasSubstr(" on gpu"));
    choose("kernel", "stencil");
    if (!why_no_gpu().empty()) choose("to", "64 KiB");
    click("run");
    wait_until_idle();
    resize_window({1366, 768});
    click_tab("Data path");
    EXPECT_THAT(text_of("provenance"), HasSubstr("Measured"));
    EXPECT_TRUE(window->current_page()->can_save());
    expect_sound("remote-lab");

    pick_and_wait("This machine");
    EXPECT_THAT(device(), HasSubstr(" on gpu"));
    EXPECT_TRUE(window->current_page()->can_save());
    EXPECT_FALSE(find("run")->isVisible());
    pick_and_wait("gpu");
    EXPECT_EQ(find<QComboBox>("device")->count(), 2);
    EXPECT_TRUE(find("run")->isVisible());
}

TEST_F(RemoteWindow, AMachineThatCannotBeReachedSaysWhyAndTheRecordedSweepStays) {
    open_beside_server();
    go_to("Lab");
    pick_and_wait("stranger");
    EXPECT_THAT(text_of("notes"), HasSubstr("Host key verification failed"));
    EXPECT_THAT(device(), HasSubstr("Recorded"));
    expect_sound("remote-refused");
}

TEST_F(RemoteWindow, AnotherMachineIsTypedWithItsCommandAndServesEveryPage) {
    open_beside_server();
    go_to("Your kernel");
    click("other-machine");
    find<QComboBox>("host")->setCurrentText("typed");
    type_into("via", "env 'A=b c'");
    offer_screenshot("remote-dialog");
    qobject_cast<QDialog*>(QApplication::activeModalWidget())->accept();
    wait_until_idle();
    EXPECT_THAT(device(), HasSubstr(" on typed"));
    choose("start-from", "index");
    if (!why_no_gpu().empty()) choose("to", "4 KiB");
    click("compile");
    wait_until_idle();
    click("run");
    wait_until_idle();
    EXPECT_THAT(text_of("provenance"), HasSubstr("Measured"));
    for (const char* page : {"Lab", "Record", "Lessons"}) {
        go_to(page);
        wait_until_idle();
        EXPECT_EQ(find<QComboBox>("machine")->currentText(), "typed, via env 'A=b c'");
        expect_sound(QString("remote-") + page);
    }
}

TEST_F(RemoteWindow, ALessonRunsThereOrPlaysItsRecordingAndSaysWhy) {
    open_beside_server();
    go_to("Lessons");
    const auto reach_results = [&](const QString& machine) {
        pick_machine(machine);
        while (!contains(text_of("place"), " on NVIDIA") && !contains(text_of("place"), "Live on")) {
            click("next");
            wait_until_idle();
        }
    };
    reach_results("stranger");
    EXPECT_THAT(text_of("place"), HasSubstr("Recorded on"));
    EXPECT_THAT(text_of("why-not-live"), HasSubstr("cannot reach stranger"));
    // The lessons' programs need a real GPU.
    if (!why_no_gpu().empty()) return;
    reach_results("gpu");
    EXPECT_THAT(text_of("place"), HasSubstr("Live on"));
    expect_sound("remote-lesson");
}

TEST_F(RemoteWindow, RecordingShowsLiveTotalsAndOutputAndStopReachesTheProgram) {
    start_recording("upload print wait");
    wait_until([&] { return find<QPlainTextEdit>("output")->toPlainText().contains("ready"); });
    expect_sound("remote-recording");
    click("stop");
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("3 copies moved 192 KiB"));
    go_to("Record");
    EXPECT_THAT(text_of("notes"), HasSubstr("signal 2"));
}

TEST_F(RemoteWindow, IfTheLinkDropsWhatHadArrivedOpens) {
    start_recording("upload wait");
    server->signal_connections(SIGKILL);
    wait_until_idle();
    EXPECT_THAT(text_of("headline"), HasSubstr("3 copies moved 192 KiB"));
    EXPECT_THAT(text_of("warnings"), HasSubstr("connection to the machine"));
}

}  // namespace
}  // namespace pinscope::test
