// Lays out an HTML report, from standard input, as a PDF on standard output. It keeps Qt out of the command
// line.
#include <QBuffer>
#include <QFile>
#include <QGuiApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgRenderer>
#include <QTextDocument>

namespace {

constexpr int dots_per_inch = 96;
constexpr int chart_width = 660;
/// Charts are placed as pictures, at about 400 dots an inch.
constexpr int chart_sharpness = 4;

// Qt's rich text knows a small part of CSS, so it has a style of its own.
constexpr const char* print_style =
    "body { font-family: sans-serif; font-size: 9pt; } h1 { font-size: 15pt; } h2 { font-size: 12pt; "
    "margin-top: 16px; }"
    ".lead { font-size: 11pt; font-weight: bold; } .warning { background-color: #fdf0d5; } .aside { color: "
    "#59606a; font-size: 8pt; }"
    "pre { background-color: #f3f4f6; font-size: 8pt; white-space: pre-wrap; } th { background-color: "
    "#eceef1; }"
    "th, td { font-size: 6pt; padding: 1px 3px; } td pre { font-size: 6pt; }";

/// Reads nothing from disk or the network, whatever the text says.
class Report : public QTextDocument {
public:
    explicit Report(QString html) {
        const auto cut = [&](const QString& from, const QString& to, const auto& replacement) {
            for (qsizetype start = 0; (start = html.indexOf(from, start)) >= 0;) {
                const qsizetype end = html.indexOf(to, start);
                if (end < 0) return;
                html.replace(start, end + to.size() - start,
                             replacement(html.mid(start, end + to.size() - start)));
            }
        };
        cut("<style>", "</style>", [](const QString& /*style*/) { return QString(); });
        cut("<figure>", "</figure>", [&](const QString& figure) { return add_chart(figure); });
        setDefaultStyleSheet(print_style);
        setHtml(html);
    }

protected:
    QVariant loadResource(int /*type*/, const QUrl& name) override {
        return charts_.value(name.path().toInt());
    }

private:
    /// The caption is drawn into the picture, so that no page break can part them.
    QString add_chart(const QString& figure) {
        const qsizetype start = figure.indexOf("<svg");
        QSvgRenderer svg(figure.mid(start, figure.indexOf("</figure>") - start).toUtf8());
        constexpr int caption_height = 20;
        const QSize size = svg.viewBox().size().scaled(chart_width, chart_width, Qt::KeepAspectRatio);
        QImage image((size + QSize(0, caption_height)) * chart_sharpness, QImage::Format_RGB32);
        image.fill(Qt::white);
        QPainter painter(&image);
        painter.scale(chart_sharpness, chart_sharpness);
        QTextDocument caption;
        caption.setHtml("<b>" + figure.section("figcaption>", 1, 1).chopped(2) + "</b>");
        caption.drawContents(&painter);
        svg.render(&painter, QRectF(QPointF(0, caption_height), size));
        painter.end();
        charts_.append(image);
        return QString(R"(<p><img src="chart:%1" width="%2" height="%3"></p>)")
            .arg(charts_.size() - 1)
            .arg(size.width())
            .arg(size.height() + caption_height);
    }

    QList<QImage> charts_;
};

}  // namespace

int main(int count, char** arguments) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_QPA_PLATFORMTHEME", "");
    qInstallMessageHandler(
        [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& /*text*/) {});
    const QGuiApplication application(count, arguments);
    QFile input;
    QFile output;
    if (!input.open(stdin, QIODevice::ReadOnly) || !output.open(stdout, QIODevice::WriteOnly)) return 1;
    Report report(QString::fromUtf8(input.readAll()));

    QBuffer pdf;
    pdf.open(QIODevice::WriteOnly);
    QPdfWriter writer(&pdf);
    writer.setTitle(report.metaInformation(QTextDocument::DocumentTitle));
    writer.setCreator("pinscope");
    writer.setResolution(dots_per_inch);
    writer.setPageLayout(
        {QPageSize(QPageSize::A4), QPageLayout::Portrait, {14, 14, 14, 14}, QPageLayout::Millimeter});
    report.setPageSize(QSizeF(writer.width(), writer.height()));
    QPainter painter(&writer);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    for (int page = 0; page < report.pageCount(); ++page) {
        if (page > 0) writer.newPage();
        const QRectF part(0, page * report.pageSize().height(), writer.width(), writer.height());
        painter.save();
        painter.translate(0, -part.top());
        report.drawContents(&painter, part);
        painter.restore();
    }
    painter.end();
    return output.write(pdf.data()) == pdf.size() && output.flush() ? 0 : 1;
}
