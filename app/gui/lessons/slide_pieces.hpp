#pragma once

#include <QLabel>

#include "core/report/outline.hpp"

// The widgets that a slide is made of. Each takes any size of type, and cuts nothing off.
namespace pinscope::gui {

struct SlidePiece {
    QWidget* widget = nullptr;
    /// Sets its type for running text of that many pixels, and returns the height that it then needs.
    std::function<int(double type, int width)> fit;
    bool grows = false;          ///< A picture takes the room that is left.
    bool is_wide = false;        ///< A picture that has no use for larger type than the slide's width allows.
    bool leads_to_next = false;  ///< It does not end a slide, if that can be helped.
};

/// Long code and long tables become several pieces, so that they can go over several slides.
std::vector<SlidePiece> pieces_of(const report::Outline::Block& block, QWidget* slide);

/// `size` is a share of the running text's.
SlidePiece text_piece(QLabel* label, const std::string& text, double size, bool is_bold, QWidget* slide);
/// Its widget is a checkable button.
SlidePiece choice_piece(const std::string& text, QWidget* slide);

}  // namespace pinscope::gui
