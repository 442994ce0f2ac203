#pragma once

#include <QButtonGroup>

#include "app/gui/lessons/slide_pieces.hpp"

namespace pinscope::gui {

/// A lesson's step in the largest type that fits. One that would not fit in readable type becomes several
/// slides.
class SlideView : public QWidget {
    Q_OBJECT

public:
    struct Step {
        report::Outline
            outline{};  ///< Its title is the lesson's question, and its first block the step's heading.
        std::vector<std::string> choices{};
        std::optional<std::size_t> guess{};
        bool may_guess = true;
    };

    SlideView();

    /// At its first slide.
    void show_step(const Step& step);
    /// Past the last is the last.
    void show_slide(std::size_t slide);
    [[nodiscard]] std::size_t slide() const { return slide_; }
    [[nodiscard]] std::size_t slides() const { return starts_.size(); }

    /// As a click on it would.
    void choose(int choice);
    /// Plays or pauses the data paths on this slide.
    void replay();

signals:
    void guessed(int choice);
    /// The number of slides may have changed.
    void laid_out();

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { lay_out(); }

private:
    void lay_out();
    void paginate(QSize room, double type);

    std::vector<SlidePiece> header_;
    std::vector<SlidePiece> body_;
    std::vector<std::size_t> starts_{0};  ///< Each slide's first piece.
    std::size_t slide_ = 0;
    QButtonGroup* choices_ = new QButtonGroup(this);
};

}  // namespace pinscope::gui
