#include "app/pdf/figure.hpp"

#include <QRegularExpression>
#include <QSvgRenderer>
#include <QXmlStreamReader>

namespace pinscope::pdf {
namespace {

void paint_words(QPainter& painter, const QXmlStreamAttributes& style, const QString& words, double size) {
    // A font's size is a whole number, so a large one is scaled.
    constexpr int large = 64;
    QFont font("sans-serif");
    font.setPixelSize(large);
    font.setBold(style.hasAttribute("font-weight"));
    font.setHintingPreference(QFont::PreferNoHinting);
    QColor colour(style.value("fill"));
    if (style.hasAttribute("fill-opacity")) colour.setAlphaF(style.value("fill-opacity").toFloat());
    const double scale =
        (style.hasAttribute("font-size") ? style.value("font-size").toDouble() : size) / large;
    const auto halves =
        static_cast<double>(QStringList{"start", "middle", "end"}.indexOf(style.value("text-anchor")));
    painter.save();
    painter.setFont(font);
    painter.setPen(colour);
    painter.translate(style.value("x").toDouble(), style.value("y").toDouble());
    painter.scale(scale, scale);
    painter.drawText(QPointF(-QFontMetricsF(font).horizontalAdvance(words) * halves / 2, 0), words);
    painter.restore();
}

}  // namespace

void paint_figure(QPainter& painter, const QByteArray& svg, const QRectF& box) {
    // Qt's renderer would turn each letter into an outline.
    static const QRegularExpression text("<text .*?</text>");
    QSvgRenderer shapes(QString::fromUtf8(svg).remove(text).toUtf8());
    shapes.render(&painter, box);

    painter.save();
    painter.translate(box.topLeft());
    painter.scale(box.width() / shapes.viewBoxF().width(), box.height() / shapes.viewBoxF().height());
    double size = 0;
    for (QXmlStreamReader reader(svg); !reader.atEnd();) {
        reader.readNext();
        const QXmlStreamAttributes style = reader.attributes();
        if (reader.isStartElement() && reader.name() == u"svg") size = style.value("font-size").toDouble();
        // The only group is a chart's upright label.
        if (reader.name() == u"g") painter.rotate(reader.isStartElement() ? -90 : 90);
        if (reader.isStartElement() && reader.name() == u"text")
            paint_words(painter, style, reader.readElementText(), size);
    }
    painter.restore();
}

}  // namespace pinscope::pdf
