#pragma once

#include <QListWidget>

namespace pinscope::gui {

/// The list of pages. No two have the same name, and a long one is wrapped, never cut.
class Sidebar : public QListWidget {
public:
    Sidebar();

    /// One that has files is named after them, with as many folders as tell it from the others.
    void add_entry(const QString& name, const QStringList& files);
    void remove_entry(int row);
    void rename(int row, const QString& name);

    /// In full, however it is shown.
    [[nodiscard]] QString name_at(int row) const { return names_.at(row); }
    [[nodiscard]] int row_named(const QString& name) const { return static_cast<int>(names_.indexOf(name)); }

private:
    struct Entry {
        QString name;
        QStringList files;
    };

    void show_names();

    QList<Entry> entries_;
    QStringList names_;
};

}  // namespace pinscope::gui
