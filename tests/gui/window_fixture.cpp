#include "tests/gui/window_fixture.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QSettings>
#include <QTabBar>
#include <QTimer>

#include "app/gui/common/scene_view.hpp"
#include "app/gui/common/theme.hpp"
#include "tests/gui/page_checks.hpp"

namespace pinscope::test {

void WindowFixture::SetUpTestSuite() {
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("PINSCOPE_TEST_PLATFORM", "offscreen").toUtf8());
    static int count = 1;
    static std::string name = "gui_tests";
    static std::array<char*, 2> arguments{name.data(), nullptr};
    // Never destroyed: Qt's plugins are gone before static destructors run.
    [[maybe_unused]] static const auto* application = new QApplication(count, arguments.data());
}

void WindowFixture::open(const Environment& environment) {
    Environment all = environment;
    all.try_emplace("XDG_DATA_HOME", scratch / "data");
    for (const auto& [name, value] : all) {
        earlier_environment_.try_emplace(name, qgetenv(name.c_str()));
        qputenv(name.c_str(), value.c_str());
    }
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                       QString::fromStdString(scratch / "settings"));
    QApplication::setOrganizationName("pinscope");
    gui::apply_theme(qEnvironmentVariable("PINSCOPE_TEST_THEME", "light"));
    window = std::make_unique<gui::MainWindow>();
    window->show();
    window->activateWindow();  // Under a bare X server, nothing else would.
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    wait_until_idle();
}

void WindowFixture::TearDown() {
    window.reset();
    for (const auto& [name, value] : earlier_environment_) {
        value.isEmpty() ? qunsetenv(name.c_str()) : qputenv(name.c_str(), value);
    }
}

std::string WindowFixture::text_in(const char* widget) const {
    std::string text;
    for (const QLabel* label : find(widget)->findChildren<QLabel*>())
        text += label->text().toStdString() + '\n';
    return text;
}

void WindowFixture::resize_window(QSize size) const {
    window->setWindowState(Qt::WindowNoState);
    window->resize(size);
    QTest::qWait(20);
    ASSERT_EQ(window->size(), size) << "a page needs " << window->width() << " by " << window->height();
}

void WindowFixture::expect_sound(const QString& name) const {
    QTest::qWait(2);
    EXPECT_THAT(overflows_in(*window), IsEmpty()) << name.toStdString() << " at " << window->width();
    EXPECT_THAT(unnamed_in(*window), IsEmpty()) << name.toStdString();
    offer_screenshot(QString("%1-%2").arg(window->width()).arg(name));
}

void WindowFixture::press_key(Qt::Key key, Qt::KeyboardModifiers modifiers) const {
    QTest::keyClick(window->focusWidget() != nullptr ? window->focusWidget() : window.get(), key, modifiers);
    wait_until([&] { return !window->is_busy(); });
}

void WindowFixture::click_target(const char* picture, std::string_view words) const {
    auto* view = find<gui::SceneView>(picture);
    for (const auto& target : view->scene().targets) {
        if (target.spoken.starts_with(words))
            return QTest::mouseClick(view, Qt::LeftButton, {},
                                     view->place_of(target.rect).center().toPoint());
    }
    FAIL() << "nothing is called " << words;
}

void WindowFixture::go_to(const QString& page) const {
    auto* sidebar = find<QListWidget>("sidebar");
    const QRect entry = sidebar->visualItemRect(sidebar->findItems(page, Qt::MatchStartsWith).value(0));
    QTest::mouseClick(sidebar->viewport(), Qt::LeftButton, {}, entry.center());
}

void WindowFixture::click_tab(const QString& title) const {
    for (QTabBar* bar : window->current_page()->findChildren<QTabBar*>()) {
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->tabText(tab).startsWith(title))
                return QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        }
    }
    FAIL() << "no tab is called " << title.toStdString();
}

void WindowFixture::click_row(const char* table, int row) const {
    auto* view = find<QTableView>(table);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                      view->visualRect(view->model()->index(row, 0)).center());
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
    answer_file_dialog([&] { QTest::keyClick(window.get(), key, Qt::ControlModifier); }, path);
}

void WindowFixture::answer_file_dialog(const std::function<void()>& open_it, const std::string& path) const {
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
    open_it();
    EXPECT_TRUE(was_asked);
    if (window) wait_until_idle();
}

void WindowFixture::ask_to_export() const {
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window.get(), Qt::Key_E, Qt::ControlModifier);
    wait_until([] { return QApplication::activeModalWidget() != nullptr; });
}

void WindowFixture::export_to(const std::string& path) const {
    if (QApplication::activeModalWidget() == nullptr) ask_to_export();
    type_into("file", QString::fromStdString(path));
    click("export-now");
    wait_until_idle();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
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
    QTest::qWait(60);
    QWidget* dialog = QApplication::activeModalWidget();
    EXPECT_TRUE((dialog != nullptr ? dialog : window.get())->grab().save(folder + '/' + name + ".png"));
}

}  // namespace pinscope::test
