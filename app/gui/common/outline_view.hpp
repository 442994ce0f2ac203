#pragma once

#include <QScrollArea>

#include "core/report/outline.hpp"

namespace pinscope::gui {

/// Shows a report's blocks one under another. None of its text is read as markup.
class OutlineView : public QScrollArea {
public:
    explicit OutlineView(const char* name);

    void show_outline(const report::Outline& outline);
};

}  // namespace pinscope::gui
