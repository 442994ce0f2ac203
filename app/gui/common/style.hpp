#pragma once

#include <QColor>
#include <QLabel>
#include <optional>

#include "core/model/kinds.hpp"

namespace pinscope::gui {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.begin(), static_cast<qsizetype>(text.size()));
}

/// One colour for each kind, everywhere; grey for work that does not cross the link.
QColor colour_of(std::optional<trace::HostKind> kind);

inline QColor faded(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

/// Lighter, if it would be lost on a dark theme.
QColor readable(const QColor& colour, const QPalette& palette);

/// 1 beside the usual type.
double type_scale(const QWidget& widget);

QFont fixed_font(const QFont& beside);
/// No line then ends between a number and its unit.
QString with_units_kept(QString text);
/// With every digit that it has, since zoomed ticks differ only in the last.
QString exact_time_label(double nanoseconds);

/// One under another, with `growing` taking the spare height.
QWidget* stacked(std::initializer_list<QWidget*> widgets, QWidget* growing);
/// Starts in these shares, and from then on as the user left it.
QWidget* remembered_splitter(const QString& name, Qt::Orientation orientation,
                             std::initializer_list<QWidget*> parts, std::initializer_list<int> shares);

/// A wrapping label that never reads its text as markup, since text may come from a file.
QLabel* plain_label(const char* name, const QString& text = {});
QLabel* headline_label(const char* name, double scale = 1.5);
/// Cut off at the window's edge, with all of it in the tooltip.
QLabel* one_line_label(const char* name, const QString& text = {});
void set_line(QLabel* label, const QString& text);
QLabel* caption_label(const QString& text);
/// For what is said beside the point.
QLabel* quiet_label(const char* name, const QString& text = {});

/// A label for warnings, which takes no room while it has none.
QLabel* notice_label(const char* name);
void set_or_hide(QLabel* label, const QString& text);
/// The first few, with the rest in the tooltip.
void show_notes(QLabel* label, const QStringList& notes);

/// Tooltips guess whether their text is markup; this leaves nothing to guess.
QString plain_tooltip(const QString& text);

void show_error(QWidget* parent, const QString& title, const QString& message);

}  // namespace pinscope::gui
