// Lays out an HTML report, from standard input, as a PDF on standard output. It keeps Qt out of the command
// line.
#include <QBuffer>
#include <QFile>
#include <QGuiApplication>
#include <QPdfWriter>
#include <QTextDocumentFragment>
#include <deque>

#include "app/pdf/chapter.hpp"

namespace {

using pinscope::pdf::Chapter;

void paint_footer(QPainter& painter, QSizeF page, const QString& title, const QString& number) {
    QFont font("sans-serif");
    font.setPointSizeF(8);
    painter.setFont(font);
    painter.setPen(QColor(0x59, 0x60, 0x6A));
    const QRectF line(0, page.height() + 8, page.width(), 16);
    painter.drawText(
        line, Qt::AlignLeft,
        painter.fontMetrics().elidedText(title, Qt::ElideRight, static_cast<int>(page.width()) - 130));
    painter.drawText(line, Qt::AlignRight, number);
}

QByteArray pdf_of(const QString& html) {
    const QString title =
        QTextDocumentFragment::fromHtml(html.section("<title>", 1).section("</title>", 0, 0)).toPlainText();
    std::deque<Chapter> chapters;
    std::size_t pages = 0;
    for (const QString& part :
         html.section("<body>", 1).section("</body>", 0, 0).split(R"(<hr class="page">)"))
        pages += chapters.emplace_back(part).filled_pages().size();

    QBuffer pdf;
    pdf.open(QIODevice::WriteOnly);
    QPdfWriter writer(&pdf);
    writer.setTitle(title);
    writer.setCreator("pinscope");
    writer.setResolution(pinscope::pdf::dots_per_inch);
    writer.setPageLayout(chapters.front().paper());
    QPainter painter(&writer);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    int done = 0;
    for (Chapter& chapter : chapters) {
        for (const int page : chapter.filled_pages()) {
            if (done > 0) {
                writer.setPageLayout(chapter.paper());
                writer.newPage();
            }
            chapter.paint_page(painter, page);
            paint_footer(painter, chapter.pageSize(), title, QString("Page %1 of %2").arg(++done).arg(pages));
        }
    }
    painter.end();
    return pdf.data();
}

}  // namespace

int main(int count, char** arguments) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_QPA_PLATFORMTHEME", "");
    // Text is measured on the screen, which must have the page's scale.
    qputenv("QT_FONT_DPI", QByteArray::number(pinscope::pdf::dots_per_inch));
    qInstallMessageHandler(
        [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& /*text*/) {});
    const QGuiApplication application(count, arguments);
    QFile input;
    QFile output;
    if (!input.open(stdin, QIODevice::ReadOnly) || !output.open(stdout, QIODevice::WriteOnly)) return 1;
    const QByteArray pdf = pdf_of(QString::fromUtf8(input.readAll()));
    return output.write(pdf) == pdf.size() && output.flush() ? 0 : 1;
}
