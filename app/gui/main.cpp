#include <QApplication>
#include <QCommandLineParser>
#include <QSettings>
#include <QTimer>
#include <cstdio>

#include "app/gui/common/files.hpp"
#include "app/gui/common/theme.hpp"
#include "app/gui/main_window.hpp"
#include "core/base/error.hpp"
#include "core/base/inheritance.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"
#include "core/io/native/overwriting.hpp"

namespace {

constexpr int bad_input = 2;

int fail(const QString& message) {
    std::fprintf(stderr, "pinscope-gui: %s\n", pinscope::printable(message.toStdString()).c_str());
    return bad_input;
}

bool has_display() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

/// Waits until all is loaded and drawn, saves the picture, and ends the program.
void take_screenshot_when_ready(pinscope::gui::MainWindow& window, const QString& path) {
    QObject::connect(&window, &pinscope::gui::MainWindow::failed,
                     [](const QString& message) { QApplication::exit(fail(message)); });
    auto* timer = new QTimer(&window);
    QObject::connect(timer, &QTimer::timeout, [&window, path, was_ready = false]() mutable {
        if (!std::exchange(was_ready, !window.is_busy())) return;
        try {
            pinscope::format::require_overwritable(pinscope::gui::native_path(path),
                                                   pinscope::format::Output::report);
        } catch (const pinscope::InputError& error) {
            return QApplication::exit(fail(error.what()));
        }
        QApplication::exit(window.grab().save(path, "PNG") ? 0 : fail("cannot write " + path));
    });
    timer->start(50);
}

}  // namespace

int main(int count, char** arguments) {
    pinscope::settle_inheritance();
    const bool is_headless = !has_display();
    if (is_headless) qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(count, arguments);
    QApplication::setOrganizationName("pinscope");
    QApplication::setApplicationName("pinscope");
    QApplication::setDesktopFileName("pinscope");
    QApplication::setWindowIcon(QIcon(pinscope::gui::qt_path(pinscope::data_path("pinscope.svg"))));
    QApplication::setApplicationVersion(PINSCOPE_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("The pinscope window.");
    const QCommandLineOption screenshot(
        "screenshot", "Save a picture of the window, and exit. Needs no display.", "OUT.png");
    const QCommandLineOption theme("theme", "system, light or dark.", "NAME",
                                   QSettings().value("theme", "system").toString());
    const QStringList pages = pinscope::gui::MainWindow::page_names();
    const QCommandLineOption page("page", "Open on this page: " + pages.join(", ") + '.', "NAME",
                                  pages.front());
    parser.addOptions({screenshot, theme, page});
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE", "Files to open.", "[FILE...]");
    if (!parser.parse(QApplication::arguments())) return fail(parser.errorText());
    parser.process(application);
    if (is_headless && !parser.isSet(screenshot)) {
        return fail(
            "there is no display. Use --screenshot, or `pinscope lab` and `pinscope report` in the terminal");
    }

    if (parser.isSet(theme) && !pinscope::gui::theme_names().contains(parser.value(theme)))
        return fail("unknown theme '" + parser.value(theme) + "': choose from " +
                    pinscope::gui::theme_names().join(", "));
    if (!pages.contains(parser.value(page)))
        return fail("unknown page '" + parser.value(page) + "': choose from " + pages.join(", "));
    pinscope::gui::apply_theme(parser.value(theme));

    pinscope::gui::MainWindow window;
    window.show_page(parser.value(page));
    if (parser.isSet(screenshot)) take_screenshot_when_ready(window, parser.value(screenshot));
    for (const QString& path : parser.positionalArguments()) window.open_files({path});
    window.show();
    return QApplication::exec();
}
