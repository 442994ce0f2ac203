#pragma once

#include <QColor>
#include <QLabel>
#include <optional>

#include "core/trace/kinds.hpp"

namespace pinscope::gui {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.begin(), static_cast<qsizetype>(text.size()));
}

/// One colour for each kind, everywhere; grey for work that does not cross the link.
QColor colour_of(std::optional<trace::HostKind> kind);

/// A wrapping label that never reads its text as markup, since text may come from a file.
QLabel* plain_label(const char* name, const QString& text = {});
QLabel* headline_label(const char* name);
QLabel* caption_label(const QString& text);

/// A label for warnings, which takes no room while it has none.
QLabel* notice_label(const char* name);
void set_or_hide(QLabel* label, const QString& text);

/// Tooltips guess whether their text is markup; this leaves nothing to guess.
QString plain_tooltip(const QString& text);

void show_error(QWidget* parent, const QString& title, const QString& message);

}  // namespace pinscope::gui
