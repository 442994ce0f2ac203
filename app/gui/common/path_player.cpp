#include "app/gui/common/path_player.hpp"

#include <QKeyEvent>

#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

/// The scrubber counts the replay's milliseconds.
constexpr int replay_length = 8000;

}  // namespace

PathPlayer::PathPlayer() {
    setObjectName("player");
    play_->setObjectName("play");
    scrubber_->setObjectName("scrubber");
    scrubber_->setAccessibleName("time in the replay");
    scrubber_->setRange(0, replay_length);
    scrubber_->setSingleStep(replay_length / 100);
    scrubber_->setPageStep(replay_length / 10);
    // A click must not take the arrow keys from a page that steps with them.
    for (QWidget* control : std::initializer_list<QWidget*>{play_, scrubber_})
        control->setFocusPolicy(Qt::TabFocus);
    scrubber_->installEventFilter(this);
    clock_->setObjectName("clock");
    clock_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(controls_);
    row->setContentsMargins(4, 2, 4, 2);
    row->addWidget(play_);
    row->addWidget(scrubber_, 3);
    row->addWidget(clock_, 2);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(view_, 1);
    layout->addWidget(controls_);

    frames_.setInterval(30);
    connect(&frames_, &QTimer::timeout, this, [this] {
        scrubber_->setValue(played_from_ + static_cast<int>(playing_for_.elapsed()));
        if (!now()) pause();
    });
    connect(play_, &QPushButton::clicked, this, &PathPlayer::play_or_pause);
    connect(scrubber_, &QSlider::actionTriggered, this, &PathPlayer::pause);
    connect(scrubber_, &QSlider::sliderPressed, this, &PathPlayer::pause);
    connect(scrubber_, &QSlider::valueChanged, this, &PathPlayer::show_moment);
    show_path({});
}

void PathPlayer::show_path(report::PathPicture picture) {
    picture_ = std::move(picture);
    pause();
    scrubber_->setValue(replay_length);
    controls_->setHidden(picture_.duration() == Nanos::zero());
    view_->show_drawing([this](report::Scene::Size room) {
        return picture_.lanes.empty() ? report::Scene{.spoken = "no data path"}
                                      : scene_of(picture_, room, now());
    });
    show_moment();
}

std::optional<Nanos> PathPlayer::now() const {
    if (scrubber_->value() == replay_length) return std::nullopt;
    return picture_.duration() * scrubber_->value() / replay_length;
}

int PathPlayer::height_at(int width) const {
    return view_->heightForWidth(width) + (controls_->isHidden() ? 0 : play_->sizeHint().height() + 4);
}

void PathPlayer::play_or_pause() {
    if (frames_.isActive() || picture_.duration() == Nanos::zero()) return pause();
    if (!now()) scrubber_->setValue(0);
    played_from_ = scrubber_->value();
    playing_for_.start();
    frames_.start();
    play_->setText("Pause");
}

void PathPlayer::pause() {
    frames_.stop();
    play_->setText("▶ Play");
}

void PathPlayer::show_moment() {
    view_->redraw();
    const Nanos duration = picture_.duration();
    if (duration == Nanos::zero()) return;
    const double slowing = as_double(std::chrono::milliseconds(replay_length)) / as_double(duration);
    const QString pace =
        slowing >= 2 ? QString("The trace, slowed %1 times").arg(qRound64(slowing)) : "The trace";
    clock_->setText(now() ? qt(format_duration(*now()) + " of " + format_duration(duration)) : pace);
}

bool PathPlayer::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride) return false;
    const int key = dynamic_cast<QKeyEvent&>(*event).key();
    event->setAccepted(key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Home ||
                       key == Qt::Key_End);
    return event->isAccepted();
}

}  // namespace pinscope::gui
