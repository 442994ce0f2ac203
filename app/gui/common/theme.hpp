#pragma once

#include <QStringList>

namespace pinscope::gui {

/// "system", "light" and "dark".
QStringList theme_names();
void apply_theme(const QString& name);

}  // namespace pinscope::gui
