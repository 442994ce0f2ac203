#pragma once

#include <QScrollBar>

#include "app/gui/common/timeline_painter.hpp"

namespace pinscope::gui {

/// Rows of bars against time, to zoom, pan and select in, by mouse or keyboard.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    static constexpr const char* help =
        "Wheel or + −: zoom. Drag or Shift+← →: pan. Click or arrows: select. Enter: call ↔ copy. Shift+drag "
        "or R: total a range. Home: all.";

    TimelineView();

    /// Null for none.
    void show_timeline(std::shared_ptr<const analysis::Timeline> timeline);
    /// Underlines a line's work, and brings it into view.
    void mark(trace::Id<trace::Site> site);
    void set_view(trace::Span view);
    void set_range(std::optional<trace::Span> range);

    [[nodiscard]] const TimelineScene& scene() const { return scene_; }
    [[nodiscard]] std::optional<analysis::TimelineItem> item_at(QPoint position) const;

signals:
    void picked(pinscope::analysis::TimelineItem item);
    void range_changed();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QPoint from;
        trace::Span view;
        int scrolled = 0;
        bool selects_range = false;
        bool has_moved = false;
    };

    void lay_out();
    void show_everything();
    void zoom(double factor, Nanos fixed);
    void reveal(trace::Span span, std::size_t row);
    void select(analysis::TimelineItem item);
    void step_along(bool forwards);
    void step_across(bool downwards);
    [[nodiscard]] std::optional<analysis::TimelineItem> next_in(std::size_t row, Nanos time,
                                                                bool forwards) const;

    TimelineScene scene_;
    QScrollBar* scroll_ = new QScrollBar(Qt::Vertical, this);
    std::optional<Drag> drag_;
};

}  // namespace pinscope::gui
