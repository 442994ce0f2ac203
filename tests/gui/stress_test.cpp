#include <sys/wait.h>

#include <QApplication>
#include <QMessageBox>
#include <QTimer>
#include <csignal>

#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/gui/window_fixture.hpp"

namespace pinscope::test {
namespace {

class StressedWindow : public WindowFixture {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    /// Its small points are measured, and then it waits for a minute.
    void start_stalling_sweep() {
        open(fake_gpu("stall-on-large"));
        go_to("Lab");
        type_into("from", "256K");
        type_into("to", "1M");
        click("run");
        wait_until([&] { return rows_in("points") == 3; });
    }

    static std::ptrdiff_t entries_in(const char* folder) {
        return std::distance(std::filesystem::directory_iterator(folder), {});
    }
    static bool has_children() { return waitpid(-1, nullptr, WNOHANG) != -1; }

    static pid_t only_child() {
        for (const auto& process : std::filesystem::directory_iterator("/proc")) {
            if (contains(try_read_file(process.path() / "status").value_or(""),
                         "PPid:\t" + std::to_string(getpid()) + '\n'))
                return std::stoi(process.path().filename());
        }
        throw Error("there is no child");
    }
};

TEST_F(StressedWindow, AHundredCancelledRunsLeakAndLoseNothing) {
    start_stalling_sweep();
    const auto cancel = [&] {
        click("cancel");
        wait_until([&] { return !window->is_busy(); });
    };
    cancel();
    const auto descriptors = entries_in("/proc/self/fd");
    for (int round = 0; round < 100; ++round) {
        click("run");
        QTest::qWait(round % 10 * 8);
        cancel();
    }
    EXPECT_EQ(rows_in("points"), 3);
    EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
    EXPECT_FALSE(has_children());
}

TEST_F(StressedWindow, AKilledChildLeavesItsPoints) {
    start_stalling_sweep();
    kill(only_child(), SIGKILL);
    wait_until_idle();
    EXPECT_EQ(rows_in("points"), 3);
    EXPECT_THAT(text_of("notes"), HasSubstr("signal 9"));
}

TEST_F(StressedWindow, ClosingInMidRunOffersToSaveAndEndsTheChild) {
    start_stalling_sweep();
    QTimer answer;
    QObject::connect(&answer, &QTimer::timeout, [] {
        if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget()))
            question->button(QMessageBox::Save)->click();
    });
    answer.start(10);
    answer_file_dialog(
        [&] {
            EXPECT_TRUE(window->close());
            window.reset();
        },
        scratch / "kept");
    EXPECT_EQ(format::load({scratch / "kept.pinscope"}).runs.at(0).points.size(), 3U);
    EXPECT_FALSE(has_children());
}

TEST_F(StressedWindow, AFullDiskIsNamedAndTheResultsCanBeSavedElsewhere) {
    start_stalling_sweep();
    click("cancel");
    wait_until_idle();
    EXPECT_THAT(refusal([&] { window->current_page()->save("/dev/full"); }), HasSubstr("No space left"));
    EXPECT_TRUE(window->current_page()->show_unsaved());
    use_file_dialog(Qt::Key_S, scratch / "kept");
    EXPECT_EQ(format::load({scratch / "kept.pinscope"}).runs.at(0).points.size(), 3U);
}

}  // namespace
}  // namespace pinscope::test
