#include "app/gui/common/scene_view.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

using report::Scene;

QRectF qt_rect(const Scene::Rect& rect) {
    return {rect.x, rect.y, rect.width, rect.height};
}

struct ScenePainter {
    QPainter* painter;
    QPalette palette;

    [[nodiscard]] QColor colour(const Scene::Ink& ink) const {
        QColor found = readable(QColor(qt(ink.colour)), palette);
        if (ink.colour == Scene::Ink::text) found = palette.color(QPalette::Text);
        if (ink.colour == Scene::Ink::paper) found = palette.color(QPalette::Base);
        found.setAlphaF(static_cast<float>(ink.opacity));
        return found;
    }

    [[nodiscard]] QPen pen(const Scene::Pen& given) const {
        QPen made(colour(given.ink), given.width, Qt::SolidLine, Qt::FlatCap);
        if (given.is_dashed) made.setDashPattern({6 / given.width, 4 / given.width});
        return made;
    }

    static QPolygonF polygon(const std::vector<Scene::Point>& points) {
        QPolygonF made;
        for (const auto [x, y] : points) made.append({x, y});
        return made;
    }

    void operator()(const Scene::Box& box) const {
        painter->setPen(box.outline ? pen(*box.outline) : Qt::NoPen);
        painter->setBrush(box.fill ? QBrush(colour(*box.fill)) : Qt::NoBrush);
        painter->drawRoundedRect(qt_rect(box.rect), box.radius, box.radius);
    }

    void operator()(const Scene::Line& line) const {
        painter->setPen(pen(line.pen));
        painter->drawPolyline(polygon(line.points));
    }

    void operator()(const Scene::Polygon& shape) const {
        painter->setPen(Qt::NoPen);
        painter->setBrush(colour(shape.fill));
        painter->drawPolygon(polygon(shape.points));
    }

    void operator()(const Scene::Text& text) const {
        // A font's size is a whole number, so a large one is scaled.
        constexpr int large = 64;
        QFont font = painter->font();
        font.setPixelSize(large);
        font.setBold(text.is_bold);
        font.setHintingPreference(QFont::PreferNoHinting);
        const QString words = qt(text.text);
        const double width = QFontMetricsF(font).horizontalAdvance(words);
        const double scale = std::min(text.size / large, text.room / width);
        painter->save();
        painter->setFont(font);
        painter->setPen(colour(text.ink));
        painter->translate(text.at.x, text.at.y);
        painter->scale(scale, scale);
        painter->drawText(QPointF(-width * static_cast<int>(text.anchor) / 2, 0.35 * large), words);
        painter->restore();
    }
};

}  // namespace

SceneView::SceneView(const char* name) {
    setObjectName(name);
    offer_picture(*this);
}

void SceneView::show_drawing(Drawing drawing) {
    drawing_ = std::move(drawing);
    selected_.reset();
    redraw();
    setAccessibleName(qt(scene_.spoken));
    updateGeometry();
}

void SceneView::redraw() {
    const double unit = type_scale(*this);
    scene_ = drawing_ ? drawing_({width() / unit, height() / unit}) : Scene{};
    update();
}

void SceneView::select(std::optional<std::size_t> target) {
    selected_ = target < scene_.targets.size() ? target : std::nullopt;
    setAccessibleDescription(selected_ ? qt(scene_.targets[*selected_].spoken) : QString());
    update();
}

QTransform SceneView::placement() const {
    const auto [wide, high] = scene_.size;
    constexpr double most_growth = 1.3;
    const double scale = std::min(
        {most_growth * type_scale(*this), width() / std::max(wide, 1.0), height() / std::max(high, 1.0)});
    return QTransform::fromTranslate((width() - wide * scale) / 2, 0).scale(scale, scale);
}

QRectF SceneView::place_of(const Scene::Rect& rect) const {
    return placement().mapRect(qt_rect(rect));
}

int SceneView::heightForWidth(int width) const {
    if (!drawing_) return 0;
    const double unit = type_scale(*this);
    const Scene::Size size = drawing_({width / unit, 0}).size;
    return qCeil(size.height * std::min(unit, width / std::max(size.width, 1.0)));
}

std::optional<std::size_t> SceneView::target_at(QPointF position) const {
    const auto found = std::ranges::find_if(
        scene_.targets, [&](const auto& it) { return place_of(it.rect).contains(position); });
    return found != scene_.targets.end() ? std::optional<std::size_t>(found - scene_.targets.begin())
                                         : std::nullopt;
}

bool SceneView::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange) redraw();
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto& help = dynamic_cast<QHelpEvent&>(*event);
    const auto target = target_at(help.pos());
    QToolTip::showText(help.globalPos(),
                       target ? plain_tooltip(qt(scene_.targets[*target].spoken)) : QString(), this);
    return true;
}

void SceneView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Base));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setTransform(placement(), true);
    const ScenePainter shapes{&painter, palette()};
    for (const auto& shape : scene_.shapes) std::visit(shapes, shape);
    if (selected_ && *selected_ < scene_.targets.size())
        shapes(Scene::Box{scene_.targets[*selected_].rect, {}, Scene::Pen{{}, hasFocus() ? 2.6 : 1.2}, 4});
}

void SceneView::mousePressEvent(QMouseEvent* event) {
    if (const auto target = target_at(event->position()); target && event->button() == Qt::LeftButton) {
        select(target);
        emit picked(*target);
    }
}

void SceneView::step_towards(QPointF direction) {
    if (!selected_) return select(0);
    const auto centre = [&](std::size_t target) { return qt_rect(scene_.targets.at(target).rect).center(); };
    std::optional<std::pair<double, std::size_t>> nearest;
    for (std::size_t target = 0; target < scene_.targets.size(); ++target) {
        const QPointF way = centre(target) - centre(*selected_);
        if (scene_.targets[target].rect.width <= 0) continue;
        const double ahead = QPointF::dotProduct(way, direction);
        // One in line goes before one that is nearer, but off to the side.
        const std::pair candidate(ahead + 100 * (way - ahead * direction).manhattanLength(), target);
        if (ahead > 1) nearest = std::min(nearest.value_or(candidate), candidate);
    }
    if (nearest) select(nearest->second);
}

void SceneView::keyPressEvent(QKeyEvent* event) {
    switch (scene_.targets.empty() ? 0 : event->key()) {
        case Qt::Key_Left: return step_towards({-1, 0});
        case Qt::Key_Right: return step_towards({1, 0});
        case Qt::Key_Up: return step_towards({0, -1});
        case Qt::Key_Down: return step_towards({0, 1});
        case Qt::Key_Return:
        case Qt::Key_Enter:
        case Qt::Key_Space:
            if (selected_) emit picked(*selected_);
            return;
        default: QWidget::keyPressEvent(event);
    }
}

}  // namespace pinscope::gui
