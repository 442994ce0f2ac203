#include "app/gui/common/theme.hpp"

#include <QApplication>
#include <QStyle>
#include <QToolTip>

namespace pinscope::gui {
namespace {

QPalette palette_of(QColor window, QColor base, QColor text) {
    QPalette palette(window, window);
    for (const auto role :
         {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, QColor(0x8A, 0x8E, 0x95));
    }
    palette.setColor(QPalette::PlaceholderText,
                     base.lightness() < 100 ? QColor(0xA6, 0xAB, 0xB3) : QColor(0x5C, 0x62, 0x6B));
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, window);
    palette.setColor(QPalette::Highlight, QColor(0x4A, 0x5F, 0x8A));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

}  // namespace

QStringList theme_names() {
    return {"system", "light", "dark"};
}

void apply_theme(const QString& name) {
    static const QString system_style = QApplication::style()->name();
    QPalette palette;
    palette.setResolveMask(0);
    if (name == "light") palette = palette_of({0xF1, 0xF2, 0xF4}, Qt::white, {0x1B, 0x1D, 0x21});
    if (name == "dark") palette = palette_of({0x2C, 0x2F, 0x34}, {0x1E, 0x20, 0x24}, {0xE4, 0xE6, 0xEA});
    QApplication::setPalette(palette);
    // A desktop's own style may ignore the palette. Setting one also refreshes the widgets that have style
    // sheets.
    QApplication::setStyle(name == "light" || name == "dark" ? "Fusion" : system_style);
    QToolTip::setPalette(QApplication::palette());
}

}  // namespace pinscope::gui
