#pragma once

#include <QWidget>

namespace pinscope::gui {

class TimelineView;

/// The whole of a timeline in one strip, with what is marked and the part that is in view. A click or a drag
/// moves the view.
class Minimap : public QWidget {
public:
    explicit Minimap(TimelineView& view);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    TimelineView* view_;
};

}  // namespace pinscope::gui
