#include "app/gui/lessons/slide_view.hpp"

#include <QAbstractButton>

#include "app/gui/common/path_player.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

// Sizes of type, as lines that would fill the slide's height. The smallest can be read from the back of a
// room.
constexpr double smallest_type = 34;
constexpr double largest_type = 19;
constexpr double title_type = 18;

int gap_at(double type) {
    return static_cast<int>(0.55 * type);
}

int height_of(std::span<const SlidePiece> pieces, double type, int width) {
    int height = -gap_at(type);
    for (const SlidePiece& piece : pieces) height += piece.fit(type, width) + gap_at(type);
    return height;
}

/// Below the smallest only for a piece that is too large by itself.
double type_that_fits(std::span<const SlidePiece> pieces, QSize room, double most) {
    double fits = 3;
    for (double too_large = most + 1; too_large - fits > 0.7;) {
        const double tried = (fits + too_large) / 2;
        (height_of(pieces, tried, room.width()) <= room.height() ? fits : too_large) = tried;
    }
    return fits;
}

void place_pieces(std::span<const SlidePiece> pieces, QRect room, double type) {
    int spare = room.height() - height_of(pieces, type, room.width());
    const auto growing = static_cast<int>(std::ranges::count(pieces, true, &SlidePiece::grows));
    int top = room.top() + (growing == 0 ? spare / 4 : 0);
    for (const SlidePiece& piece : pieces) {
        const int least = piece.fit(type, room.width());
        const int height = least + (piece.grows ? std::min(spare / growing, least / 2) : 0);
        piece.widget->setGeometry(room.left(), top, room.width(), height);
        piece.widget->show();
        top += height + gap_at(type);
    }
}

}  // namespace

SlideView::SlideView() {
    setObjectName("step");
    setAccessibleName("slide");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(320, 200);
    connect(choices_, &QButtonGroup::idClicked, this, &SlideView::guessed);
}

void SlideView::show_step(const Step& step) {
    if (isAncestorOf(window()->focusWidget())) setFocus();
    for (const auto& pieces : {std::exchange(header_, {}), std::exchange(body_, {})}) {
        for (const SlidePiece& piece : pieces) delete piece.widget;
    }
    header_.push_back(text_piece(quiet_label("question"), step.outline.title, 0.52, false, this));
    for (const auto& block : step.outline.blocks) {
        const auto* heading = std::get_if<report::Outline::Heading>(&block);
        if (heading != nullptr && heading->level <= 2) {
            header_.push_back(text_piece(plain_label("title"), heading->text, 1, true, this));
            setAccessibleName(qt(heading->text));
        } else {
            std::ranges::move(pieces_of(block, this), std::back_inserter(body_));
        }
    }
    for (std::size_t choice = 0; choice < step.choices.size(); ++choice) {
        auto* button = qobject_cast<QAbstractButton*>(
            body_.emplace_back(choice_piece(step.choices[choice], this)).widget);
        body_.back().leads_to_next = choice + 1 < step.choices.size();
        button->setObjectName(QString("choice-%1").arg(choice + 1));
        button->setChecked(step.guess == choice);
        button->setEnabled(step.may_guess);
        choices_->addButton(button, static_cast<int>(choice));
    }
    show_slide(0);
}

void SlideView::show_slide(std::size_t slide) {
    slide_ = slide;
    lay_out();
}

void SlideView::choose(int choice) {
    if (QAbstractButton* button = choices_->button(choice)) button->click();
}

void SlideView::replay() {
    for (const SlidePiece& piece : body_) {
        auto* player = dynamic_cast<PathPlayer*>(piece.widget);
        if (player != nullptr && player->isVisible()) player->play_or_pause();
    }
}

void SlideView::paginate(QSize room, double type) {
    starts_ = {0};
    std::vector<int> ends{0};  // Where each piece would end, with all in one column.
    for (const SlidePiece& piece : body_)
        ends.push_back(ends.back() + piece.fit(type, room.width()) + gap_at(type));
    for (std::size_t next = 0; next < body_.size(); ++next) {
        if (next == starts_.back() || ends[next + 1] - ends[starts_.back()] - gap_at(type) <= room.height())
            continue;
        std::size_t start = next;
        while (start > starts_.back() && body_[start - 1].leads_to_next) --start;
        // A heading or a line of text is no slide by itself: its picture gets smaller.
        const bool leaves_little = ends[start] - ends[starts_.back()] < room.height() / 6;
        if (!leaves_little) {
            starts_.push_back(start);
        } else if (ends[next] - ends[starts_.back()] > room.height() / 3) {
            starts_.push_back(next);
        }
    }
}

void SlideView::lay_out() {
    // A slide of any shape has the type of the 16:9 one that fits in it.
    const double scale = std::min<double>(height(), width() * 9.0 / 16);
    const int margin = static_cast<int>(scale / 26);
    QRect room = rect().adjusted(margin, margin / 2, -margin, -margin / 3);
    const double title =
        type_that_fits(header_, {room.width(), static_cast<int>(scale / 7)}, scale / title_type);
    for (const SlidePiece& piece : header_) {
        piece.widget->setGeometry(room.left(), room.top(), room.width(), piece.fit(title, room.width()));
        piece.widget->show();
        room.setTop(piece.widget->geometry().bottom() + 1);
    }
    room.setTop(room.top() + margin / 2);

    paginate(room.size(), scale / smallest_type);
    slide_ = std::min(slide_, slides() - 1);
    const std::size_t first = starts_[slide_];
    const std::size_t last = slide_ + 1 < slides() ? starts_[slide_ + 1] : body_.size();
    for (std::size_t piece = 0; piece < body_.size(); ++piece) {
        if (piece < first || piece >= last) body_[piece].widget->hide();
    }
    const auto pieces = std::span(body_).subspan(first, last - first);
    const bool has_picture = std::ranges::any_of(pieces, &SlidePiece::is_wide);
    // Beside a picture, the text leaves it the room.
    place_pieces(pieces, room,
                 type_that_fits(pieces, room.size(), scale / (has_picture ? 24 : largest_type)));
    emit laid_out();
}

}  // namespace pinscope::gui
