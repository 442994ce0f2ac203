#include "tests/gui/window_fixture.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QTimer>

namespace pinscope::test {

void WindowFixture::SetUpTestSuite() {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    static int count = 1;
    static std::string name = "gui_tests";
    static std::array<char*, 2> arguments{name.data(), nullptr};
    // Never destroyed: Qt's plugins are gone before static destructors run.
    [[maybe_unused]] static const auto* application = new QApplication(count, arguments.data());
}

void WindowFixture::open(const Environment& environment) {
    for (const auto& [name, value] : environment) {
        earlier_environment_.try_emplace(name, qgetenv(name.c_str()));
        qputenv(name.c_str(), value.c_str());
    }
    window = std::make_unique<gui::MainWindow>();
    window->show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    wait_until_idle();
}

void WindowFixture::TearDown() {
    window.reset();
    for (const auto& [name, value] : earlier_environment_) {
        value.isEmpty() ? qunsetenv(name.c_str()) : qputenv(name.c_str(), value);
    }
}

void WindowFixture::click(const char* button) const {
    auto* widget = find<QAbstractButton>(button);
    ASSERT_TRUE(widget->isVisible() && widget->isEnabled()) << button;
    QTest::mouseClick(widget, Qt::LeftButton, {}, {8, widget->height() / 2});
}

void WindowFixture::choose(const char* box, const QString& entry) const {
    auto* picker = find<QComboBox>(box);
    const int wanted = picker->findText(entry, Qt::MatchStartsWith);
    ASSERT_GE(wanted, 0) << entry.toStdString();
    for (int steps = wanted - picker->currentIndex(); steps != 0; steps += steps > 0 ? -1 : 1) {
        QTest::keyClick(picker, steps > 0 ? Qt::Key_Down : Qt::Key_Up);
    }
}

void WindowFixture::type_into(const char* field, const QString& text) const {
    auto* widget = find(field);
    QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
    for (const QChar letter : text) QTest::sendKeyEvent(QTest::Click, widget, Qt::Key_A, QString(letter), {});
}

void WindowFixture::use_file_dialog(Qt::Key key, const std::string& path) const {
    bool was_asked = false;
    QTimer answer;
    QObject::connect(&answer, &QTimer::timeout, [&] {
        auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        if (dialog == nullptr) return;
        was_asked = true;
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(QString::fromStdString(path));
        QTest::keyClick(name, Qt::Key_Return);
    });
    answer.start(10);
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window.get(), key, Qt::ControlModifier);
    EXPECT_TRUE(was_asked);
    wait_until_idle();
}

void WindowFixture::wait_until(const std::function<bool()>& condition) {
    if (!QTest::qWaitFor(condition, 120'000)) throw Error("the window never got there");
}

void WindowFixture::wait_until_idle() const {
    wait_until([&] { return !window->is_busy(); });
    QTest::qWait(20);
}

void WindowFixture::offer_screenshot(const QString& name) const {
    const QString folder = qEnvironmentVariable("PINSCOPE_SCREENSHOTS");
    if (folder.isEmpty()) return;
    QTest::qWait(200);
    EXPECT_TRUE(window->grab().save(folder + '/' + name + ".png"));
}

}  // namespace pinscope::test
