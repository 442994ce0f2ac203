#include "tests/gui/page_checks.hpp"

#include <QAbstractButton>
#include <QAccessible>
#include <QLabel>
#include <QScrollBar>
#include <QTabBar>

#include "app/gui/common/plot.hpp"
#include "app/gui/common/scene_view.hpp"
#include "app/gui/lessons/slide_view.hpp"

namespace pinscope::test {
namespace {

std::string name_of(const QWidget& widget) {
    return (widget.metaObject()->className() + (' ' + widget.objectName()) + ' ' +
            widget.property("text").toString().left(40))
        .toStdString();
}

bool is_cut_off(const QLabel& label) {
    if (label.wordWrap()) return label.heightForWidth(label.width()) > label.height();
    return label.toolTip().isEmpty() && label.sizeHint().width() > label.width();
}

bool is_cut_off(const gui::SceneView& view) {
    const auto [width, height] = view.scene().size;
    const QRectF drawn = view.place_of({0, 0, width, height});
    constexpr double least_readable = 0.72;
    return drawn.width() < least_readable * width ||
           std::ranges::any_of(
               view.scene().shapes,
               [&](const auto& shape) {
                   const auto* text = std::get_if<report::Scene::Text>(&shape);
                   return text != nullptr &&
                          (text->text.ends_with("…") || text->at.y > height || text->at.x > width);
               });
}

bool is_cut_off(const QWidget& widget) {
    const QWidget* parent = widget.parentWidget();
    const bool is_scrolled =
        parent->parentWidget() != nullptr && parent->parentWidget()->inherits("QAbstractScrollArea");
    if (!is_scrolled && !widget.inherits("QSplitterHandle") && !parent->rect().contains(widget.geometry()))
        return true;
    if (const auto* label = qobject_cast<const QLabel*>(&widget)) return is_cut_off(*label);
    if (const auto* view = qobject_cast<const gui::SceneView*>(&widget)) return is_cut_off(*view);
    if (const auto* plot = dynamic_cast<const gui::ChartPlot*>(&widget))
        return !plot->rect().contains(plot->legend->outerRect()) ||
               plot->axisRect()->height() < 3 * plot->fontMetrics().height();
    if (const auto* bar = qobject_cast<const QScrollBar*>(&widget))
        return bar->orientation() == Qt::Horizontal && !parent->parentWidget()->inherits("QPlainTextEdit");
    if (widget.inherits("QCommandLinkButton")) return widget.heightForWidth(widget.width()) > widget.height();
    return (widget.inherits("QAbstractButton") || widget.inherits("QTabBar")) &&
           widget.sizeHint().width() > widget.width();
}

}  // namespace

std::vector<std::string> overflows_in(const QWidget& window) {
    std::vector<std::string> found;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->isWindow() || widget->size().isEmpty()) continue;
        if (is_cut_off(*widget)) found.push_back(name_of(*widget) + " is cut off");
        if (qobject_cast<gui::SlideView*>(widget->parentWidget()) == nullptr) continue;
        for (const QWidget* other :
             widget->parentWidget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (other != widget && other->isVisible() && other->geometry().intersects(widget->geometry()))
                found.push_back(name_of(*widget) + " lies over " + name_of(*other));
        }
    }
    return found;
}

std::vector<std::string> unnamed_in(const QWidget& window) {
    std::vector<std::string> found;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        const bool takes_keys =
            (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
        if (widget->isVisible() && takes_keys && widget->accessibleName().isEmpty() &&
            QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
            found.push_back(name_of(*widget));
    }
    return found;
}

}  // namespace pinscope::test
