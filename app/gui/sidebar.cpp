#include "app/gui/sidebar.hpp"

#include <QFileInfo>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"
#include "core/report/file_names.hpp"

namespace pinscope::gui {
namespace {

/// Lines of at most this width, broken after a mark where there is one.
QStringList wrapped(QString text, const QFontMetrics& metrics, int width) {
    QStringList lines;
    while (metrics.horizontalAdvance(text) > width) {
        qsizetype fits = 1;
        while (metrics.horizontalAdvance(text.left(fits + 1)) <= width) ++fits;
        qsizetype end = fits;
        while (end > fits / 3 && text.at(end - 1).isLetterOrNumber()) --end;
        lines.append(text.left(end > fits / 3 ? end : fits));
        text.remove(0, lines.back().size());
    }
    return lines << text;
}

}  // namespace

Sidebar::Sidebar() {
    setObjectName("sidebar");
    setAccessibleName("pages");
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFixedWidth(fontMetrics().averageCharWidth() * 20);
}

void Sidebar::add_entry(const QString& name, const QStringList& files) {
    QStringList absolute;
    for (const QString& file : files) absolute.append(QFileInfo(file).absoluteFilePath());
    entries_.append({name, absolute});
    addItem(QString());
    show_names();
}

void Sidebar::remove_entry(int row) {
    entries_.removeAt(row);
    names_.removeAt(row);
    delete takeItem(row);
    show_names();
}

void Sidebar::rename(int row, const QString& name) {
    if (std::exchange(entries_[row].name, name) != name) show_names();
}

void Sidebar::show_names() {
    std::vector<std::vector<std::string>> sets;
    for (const Entry& entry : entries_) sets.push_back(native_names(entry.files));
    const auto of_files = report::distinct_names(sets);
    names_.clear();
    for (int row = 0; row < count(); ++row) {
        const std::string& whole = of_files[static_cast<std::size_t>(row)];
        const std::string stem = report::stem_of(whole);
        const bool needs_its_ending = std::ranges::count(of_files, stem, report::stem_of) > 1;
        const QString name =
            whole.empty() ? entries_[row].name : qt(printable(needs_its_ending ? whole : stem));
        names_.append(name);
        for (int times = 2; names_.count(names_.back()) > 1; ++times)
            names_.back() = QString("%1 (%2)").arg(name).arg(times);
        const QStringList lines = wrapped(names_.back(), fontMetrics(), width() - 10);
        item(row)->setText(lines.join('\n'));
        item(row)->setData(Qt::AccessibleTextRole, names_.back());
        item(row)->setToolTip(plain_tooltip(entries_[row].files.join('\n')));
        item(row)->setSizeHint({0, static_cast<int>(lines.size() + 1) * fontMetrics().height()});
    }
}

}  // namespace pinscope::gui
