#pragma once

#include <QScrollArea>

#include "core/report/outline.hpp"

namespace pinscope::gui {

/// Shows a report's blocks one under another. None of its text is read as markup.
class OutlineView : public QScrollArea {
public:
    explicit OutlineView(const char* name);

    void show_outline(report::Outline outline);
    /// Larger type, for a projector.
    void set_scale(double scale);

private:
    void lay_out();

    report::Outline outline_;
    double scale_ = 1;
};

}  // namespace pinscope::gui
