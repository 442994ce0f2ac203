#include "app/pdf/chapter.hpp"

#include <QAbstractTextDocumentLayout>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextTable>

#include "app/pdf/figure.hpp"

namespace pinscope::pdf {
namespace {

constexpr int figure_width = 696;
constexpr int footer_height = 26;
/// A longer table or piece of code may go on over the page.
constexpr double short_share_of_a_page = 0.3;

// Qt's rich text knows a small part of CSS, so it has a style of its own.
constexpr const char* print_style = R"(
body { font-family: sans-serif; font-size: 9.5pt; }
h1 { font-size: 16pt; } h2 { font-size: 12pt; margin-top: 16px; margin-bottom: 4px; }
h3 { font-size: 10pt; margin-top: 14px; margin-bottom: 4px; } h4 { font-size: 9.5pt; margin-top: 10px; margin-bottom: 2px; }
p { margin-top: 6px; margin-bottom: 6px; } ol li { margin-bottom: 6px; }
.lead, .gain, .loss { font-size: 11.5pt; font-weight: bold; }
.gain { background-color: #e3f3e6; } .loss { background-color: #fbe6e4; }
.warning { background-color: #fdf0d5; } .note { font-style: italic; margin-top: 0; margin-bottom: 2px; }
.aside { color: #59606a; font-size: 8.5pt; }
pre { background-color: #f3f4f6; font-size: 8pt; letter-spacing: -0.4px; white-space: pre-wrap; margin-top: 4px; margin-bottom: 4px; }
th { background-color: #eceef1; } th, td { font-size: 8.5pt; padding: 1px 5px; }
)";

QString image_name_in(const QTextBlock& block) {
    return block.begin().atEnd() ? QString() : block.begin().fragment().charFormat().toImageFormat().name();
}

/// Whether it belongs with what follows. A sentence in bold does, as a heading does.
bool leads_on(const QTextBlock& block) {
    if (block.text().isEmpty() || block.text().endsWith(':')) return true;
    return QTextCursor(block).currentTable() == nullptr &&
           block.begin().fragment().charFormat().fontWeight() >= QFont::Bold;
}

}  // namespace

Chapter::Chapter(QString html) {
    for (qsizetype start = 0, end = 0;
         (start = html.indexOf("<figure>", start)) >= 0 && (end = html.indexOf("</figure>", start)) >= 0;)
        html.replace(start, end + 9 - start, add_figure(html.mid(start, end - start)));
    // A figure stays in one piece in a table, and on the line of its unit in a sentence.
    html.replace(R"(<td align="right">)", R"(<td align="right" style="white-space: nowrap">)");
    static const QRegularExpression before_unit(
        R"((?s)<pre>.*?</pre>(*SKIP)(*F)|(?<=\d) (?=([nµm]?s|[KMG]i?B|B)\b))");
    html.replace(before_unit, QChar(QChar::Nbsp));
    setDocumentMargin(0);
    setDefaultStyleSheet(print_style);
    setHtml("<body>" + html + "</body>");
    use_paper(QPageLayout::Portrait);
    if (has_too_wide_a_table()) use_paper(QPageLayout::Landscape);
    keep_together();
}

QVariant Chapter::loadResource(int /*type*/, const QUrl& /*name*/) {
    QImage blank(1, 1, QImage::Format_RGB32);
    blank.fill(Qt::white);
    return blank;
}

/// The text keeps room for it, with a blank picture that it is painted over.
QString Chapter::add_figure(const QString& figure) {
    const qsizetype start = figure.indexOf("<svg");
    const QByteArray svg = figure.mid(start, figure.indexOf("</svg>") + 6 - start).toUtf8();
    const QSize size = QSvgRenderer(svg).viewBox().size().scaled(figure_width, 900, Qt::KeepAspectRatio);
    figures_.append({svg, size});
    return QString(R"(<h4>%4</h4><p><img src="%1" width="%2" height="%3"></p>)")
        .arg(figures_.size() - 1)
        .arg(size.width())
        .arg(size.height())
        .arg(figure.section("figcaption>", 1, 1).chopped(2));
}

void Chapter::use_paper(QPageLayout::Orientation orientation) {
    paper_ = {QPageSize(QPageSize::A4), orientation, {12.5, 14, 12.5, 9}, QPageLayout::Millimeter};
    setPageSize(paper_.paintRectPixels(dots_per_inch).size() - QSize(0, footer_height));
}

bool Chapter::has_too_wide_a_table() const {
    for (QTextFrame* frame : rootFrame()->childFrames()) {
        const auto* table = qobject_cast<QTextTable*>(frame);
        double needed = 0;
        for (int column = 0; table != nullptr && column < table->columns(); ++column) {
            double widest = 0;
            for (int row = 0; row < table->rows(); ++row) {
                const QTextCursor cell = table->cellAt(row, column).firstCursorPosition();
                const QFontMetricsF metrics(cell.charFormat().font());
                // Words may go on a second line, and figures may not.
                for (const QString& word : cell.block().text().split(' '))
                    widest = std::max(widest, metrics.horizontalAdvance(word));
            }
            needed += widest + 10;
        }
        if (needed > pageSize().width()) return true;
    }
    return false;
}

QRectF Chapter::place_of(const QTextBlock& block, int line) const {
    const QRectF whole = documentLayout()->blockBoundingRect(block);
    const QTextLayout& lines = *block.layout();
    if (lines.lineCount() == 0) return whole;
    // The block's own place stays behind if its first line is moved to the next page.
    return lines.lineAt(line < 0 ? lines.lineCount() - 1 : line).rect().translated(whole.topLeft());
}

int Chapter::page_of(const QTextBlock& block, int line) const {
    return static_cast<int>(place_of(block, line).center().y() / pageSize().height());
}

std::set<int> Chapter::filled_pages() const {
    std::set<int> pages;
    for (QTextBlock block = begin(); block.isValid(); block = block.next()) {
        if (block.text().isEmpty()) continue;
        for (int page = page_of(block, 0); page <= page_of(block, -1); ++page) pages.insert(page);
    }
    return pages;
}

/// Starts a page at a heading that would end one, and at a short table or piece of code that would be parted.
void Chapter::keep_together() {
    const auto is_code = [](const QTextBlock& block) {
        return block.isValid() && block.blockFormat().background().color() == QColor(0xF3, 0xF4, 0xF6);
    };
    for (QTextBlock block = begin(); block.isValid(); block = block.next()) {
        if (QTextCursor(block).currentTable() != nullptr) continue;
        QTextBlock last = block;
        while (last.next().isValid() && leads_on(last)) last = last.next();
        const QTextBlock first_of_the_body = last;
        if (const QTextTable* table = QTextCursor(last).currentTable()) {
            const QTextBlock end = table->cellAt(table->rows() - 1, 0).firstCursorPosition().block();
            const bool is_short = place_of(end, -1).bottom() - place_of(last, 0).top() <
                                  short_share_of_a_page * pageSize().height();
            last = is_short ? end
                            : table->cellAt(std::min(3, table->rows() - 1), 0).firstCursorPosition().block();
        } else if (is_code(last) && !is_code(last.previous())) {
            while (is_code(last.next()) &&
                   place_of(last, -1).bottom() - place_of(first_of_the_body, 0).top() <
                       short_share_of_a_page * pageSize().height())
                last = last.next();
        }
        const bool is_at_the_top =
            !block.previous().isValid() || page_of(block.previous(), -1) < page_of(block, 0);
        if (last == block || is_at_the_top || page_of(block, 0) == page_of(last, 0)) continue;
        QTextBlockFormat on_a_new_page;
        on_a_new_page.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
        QTextCursor(block).mergeBlockFormat(on_a_new_page);
        // Qt lays out only what changed, and leaves what follows where it was, to be lost or painted over.
        setPageSize(pageSize());
        block = last;
    }
}

void Chapter::paint_page(QPainter& painter, int page) {
    const QRectF part(QPointF(0, page * pageSize().height()), pageSize());
    painter.save();
    painter.translate(0, -part.top());
    // Qt would also draw the next page's first line, unseen but there to be found and copied.
    drawContents(&painter, part.adjusted(0, 0, 0, -0.5));
    for (QTextBlock block = begin(); block.isValid(); block = block.next()) {
        const QString name = image_name_in(block);
        if (name.isEmpty() || !part.contains(place_of(block, 0).center())) continue;
        const Figure& figure = figures_.at(name.toInt());
        paint_figure(painter, figure.svg, QRectF(place_of(block, 0).topLeft(), figure.size));
    }
    painter.restore();
}

}  // namespace pinscope::pdf
