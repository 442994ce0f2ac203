#pragma once

#include <QScrollBar>

#include "app/gui/common/timeline/timeline_scene.hpp"

namespace pinscope::gui {

/// Rows of bars against time, to zoom, pan, fold and select in, by mouse or keyboard.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    static constexpr const char* help =
        "Wheel, W S: zoom. Drag, A D: pan. Click, arrows: select. Enter: follow the arrow. F: fit. "
        "Shift+drag, "
        "R: total a range. Space: fold. Home: all.";

    TimelineView();

    /// Null for none.
    void show_timeline(std::shared_ptr<const analysis::Timeline> timeline);
    void set_view(trace::Span view);
    /// With a little room round it.
    void fit(trace::Span span);
    /// Pans and unfolds until it is in view; with `zooms`, it is also made wide enough to see.
    void reveal(analysis::TimelineItem item, bool zooms);

    // Without a signal.
    void show_marks(std::shared_ptr<const analysis::Matches> marked);
    void show_selected(std::optional<analysis::TimelineItem> item);
    void show_range(std::optional<trace::Span> range);

    [[nodiscard]] const TimelineScene& scene() const { return scene_; }
    [[nodiscard]] std::optional<analysis::TimelineItem> item_at(QPoint position) const;

signals:
    void picked(pinscope::analysis::TimelineItem item, bool is_by_key);
    void range_picked(std::optional<pinscope::trace::Span> range);
    void scene_changed();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    // In timeline_input.cpp.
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
    void redraw();
    void show_everything();
    void toggle_fold(std::size_t row);
    [[nodiscard]] QString tooltip_at(QPoint position) const;
    [[nodiscard]] std::optional<analysis::TimelineItem> next_in(std::size_t row, Nanos time,
                                                                bool forwards) const;

    // In timeline_input.cpp.
    void zoom(double factor, Nanos fixed);
    void pan(double share);
    void pick(analysis::TimelineItem item, bool is_by_key);
    void pick_range(std::optional<trace::Span> range);
    void step_along(bool forwards);
    void step_across(bool downwards);
    void fold_by_key();
    [[nodiscard]] Nanos zoom_centre(bool follows_mouse) const;

    TimelineScene scene_;
    QScrollBar* scroll_ = new QScrollBar(Qt::Vertical, this);
    std::optional<Drag> drag_;
    std::optional<analysis::TimelineItem> clicked_;  ///< A click may move the view before it is doubled.
};

}  // namespace pinscope::gui
