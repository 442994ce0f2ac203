#pragma once

#include <QWidget>

#include "core/report/pictures/scene.hpp"

namespace pinscope::gui {

/// Paints a scene at the size of its font, scaled to fit or to use some spare room. Its targets are picked by
/// a click, or by the arrow keys and Enter.
class SceneView : public QWidget {
    Q_OBJECT

public:
    using Drawing = std::function<report::Scene(report::Scene::Size room)>;

    explicit SceneView(const char* name);

    void show_drawing(Drawing drawing);
    void show_picture(auto picture) {
        show_drawing(
            [picture = std::move(picture)](report::Scene::Size room) { return scene_of(picture, room); });
    }
    /// After something that the drawing reads has changed.
    void redraw();
    /// Without a signal.
    void select(std::optional<std::size_t> target);

    [[nodiscard]] const report::Scene& scene() const { return scene_; }
    [[nodiscard]] QRectF place_of(const report::Scene::Rect& rect) const;
    [[nodiscard]] int heightForWidth(int width) const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return {120, 60}; }

signals:
    void picked(std::size_t target);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QTransform placement() const;
    [[nodiscard]] std::optional<std::size_t> target_at(QPointF position) const;
    void step_towards(QPointF direction);

    Drawing drawing_;
    report::Scene scene_;
    std::optional<std::size_t> selected_;
};

}  // namespace pinscope::gui
