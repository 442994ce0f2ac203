#pragma once

#include <QWidget>
#include <filesystem>

namespace pinscope::gui {

std::filesystem::path native_path(const QString& path);
QString qt_path(const std::filesystem::path& path);

/// Filters are like "PNG (*.png)". Empty if the user cancels.
QString ask_for_new_file(QWidget* parent, const QString& title, const QStringList& filters,
                         const QString& suggested = {});
/// Results and traces. None if the user cancels.
QStringList ask_for_files(QWidget* parent, const QString& title);
std::vector<std::string> native_names(const QStringList& paths);

/// Marks a widget as a picture, and gives it a context menu that saves it.
void offer_picture(QWidget& picture);
/// The visible picture that has the keyboard, or else the largest. Null if there is none.
QWidget* picture_in(const QWidget& page);
/// Asks for a file, and writes a PNG or an SVG.
void ask_to_save_picture(QWidget& picture);

}  // namespace pinscope::gui
