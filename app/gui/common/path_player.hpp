#pragma once

#include <QElapsedTimer>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QTimer>

#include "app/gui/common/scene_view.hpp"
#include "core/report/pictures/path_picture.hpp"

namespace pinscope::gui {

/// A data path, with the controls that replay its trace in slow motion.
class PathPlayer : public QWidget {
public:
    PathPlayer();

    void show_path(report::PathPicture picture);
    /// From the start, if it is at the end.
    void play_or_pause();
    /// At the end of the row of controls.
    void add_control(QWidget* control) { controls_->layout()->addWidget(control); }

    /// None while it shows the whole pass.
    [[nodiscard]] std::optional<Nanos> now() const;
    [[nodiscard]] const report::PathPicture& picture() const { return picture_; }
    [[nodiscard]] int height_at(int width) const;

protected:
    void hideEvent(QHideEvent* /*event*/) override { pause(); }
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void pause();
    void show_moment();

    report::PathPicture picture_;
    SceneView* view_ = new SceneView("data-path");
    QWidget* controls_ = new QWidget;
    QPushButton* play_ = new QPushButton;
    QSlider* scrubber_ = new QSlider(Qt::Horizontal);
    QLabel* clock_ = new QLabel;
    QTimer frames_;
    QElapsedTimer playing_for_;
    int played_from_ = 0;
};

}  // namespace pinscope::gui
