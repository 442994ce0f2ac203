#pragma once

#include <QPushButton>
#include <QScrollArea>

#include "core/report/outline.hpp"

namespace pinscope::gui {

/// A report's blocks one under another. None of its text is read as markup.
QWidget* outline_widget(const report::Outline& outline, const QFont& font);

/// Copies the text when it is clicked, and says so.
QPushButton* copy_button(const QString& title, const QString& text);

class OutlineView : public QScrollArea {
public:
    explicit OutlineView(const char* name);

    void show_outline(const report::Outline& outline);
};

}  // namespace pinscope::gui
