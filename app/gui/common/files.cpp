#include "app/gui/common/files.hpp"

#include <qcustomplot.h>

#include <QFileDialog>
#include <QSvgGenerator>

#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"
#include "core/report/report.hpp"

namespace pinscope::gui {
namespace {

constexpr const char* picture_property = "is_picture";
constexpr int picture_sharpness = 2;

void paint_on(QPaintDevice& device, QWidget& picture) {
    QCPPainter painter(&device);
    if (auto* plot = qobject_cast<QCustomPlot*>(&picture)) {
        painter.setMode(QCPPainter::pmVectorized);
        plot->toPainter(&painter, plot->width(), plot->height());
    } else {
        picture.render(&painter);
    }
}

QByteArray encoded_picture(QWidget& picture, bool as_svg) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (as_svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(picture.logicalDpiY());
        svg.setViewBox(picture.rect());
        paint_on(svg, picture);
    } else {
        QImage image(picture.size() * picture_sharpness, QImage::Format_RGB32);
        image.setDevicePixelRatio(picture_sharpness);
        paint_on(image, picture);
        image.save(&buffer, "PNG");
    }
    return buffer.data();
}

}  // namespace

std::filesystem::path native_path(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

QString qt_path(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

// The dialog adds the chosen filter's ending itself, so that its overwrite question is about the real name.
QString ask_for_new_file(QWidget* parent, const QString& title, const QStringList& filters,
                         const QString& suggested) {
    QFileDialog dialog(parent, title);
    dialog.selectFile(suggested);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto use_ending_of = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", -1).chopped(1));
    };
    use_ending_of(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, use_ending_of);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

QStringList ask_for_files(QWidget* parent, const QString& title) {
    return QFileDialog::getOpenFileNames(
        parent, title, {},
        "Results and traces (*.pinscope *.json *.gz *.pb *.sqlite *.nsys-rep "
        "*.qdrep *.nvvp *.nvprof *.prof);;All files (*)");
}

std::vector<std::string> native_names(const QStringList& paths) {
    std::vector<std::string> names;
    for (const QString& path : paths) names.push_back(native_path(path));
    return names;
}

void offer_picture(QWidget& picture) {
    picture.setProperty(picture_property, true);
    picture.setContextMenuPolicy(Qt::ActionsContextMenu);
    picture.addAction("Save Picture As…", &picture, [&picture] { ask_to_save_picture(picture); });
}

QWidget* picture_in(const QWidget& page) {
    auto pictures = page.findChildren<QWidget*>();
    pictures.removeIf(
        [](const QWidget* it) { return !it->isVisible() || !it->property(picture_property).toBool(); });
    const auto best = std::ranges::max_element(pictures, {}, [](const QWidget* it) {
        return std::pair(it->hasFocus(), it->width() * it->height());
    });
    return best != pictures.end() ? *best : nullptr;
}

void ask_to_save_picture(QWidget& picture) {
    const QString path =
        ask_for_new_file(&picture, "Save Picture", {"PNG (*.png)", "SVG (*.svg)"}, picture.objectName());
    if (path.isEmpty()) return;
    try {
        report::write(native_path(path),
                      encoded_picture(picture, path.endsWith(".svg", Qt::CaseInsensitive)).toStdString());
    } catch (const Error& error) {
        show_error(picture.window(), "pinscope", QString::fromUtf8(error.what()));
    }
}

}  // namespace pinscope::gui
