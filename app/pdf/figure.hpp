#pragma once

#include <QPainter>

namespace pinscope::pdf {

/// Paints one of a report's SVG pictures into the box, with its words as text that can be searched.
void paint_figure(QPainter& painter, const QByteArray& svg, const QRectF& box);

}  // namespace pinscope::pdf
