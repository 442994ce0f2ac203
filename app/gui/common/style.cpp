#include "app/gui/common/style.hpp"

#include <QFontDatabase>
#include <QMessageBox>
#include <QPainter>
#include <QRegularExpression>
#include <QSettings>
#include <QSplitter>
#include <QVBoxLayout>

#include "core/report/chart.hpp"

namespace pinscope::gui {
namespace {

class OneLineLabel : public QLabel {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(palette().color(foregroundRole()));
        painter.drawText(contentsRect(), static_cast<int>(alignment()),
                         fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
    }
};

}  // namespace

QColor colour_of(std::optional<trace::HostKind> kind) {
    return {qt(report::colour_of(kind))};
}

QColor readable(const QColor& colour, const QPalette& palette) {
    const bool is_lost = palette.color(QPalette::Base).lightness() < 100 && qGray(colour.rgb()) < 115;
    return is_lost ? colour.lighter(135) : colour;
}

double type_scale(const QWidget& widget) {
    return QFontInfo(widget.font()).pixelSize() / 12.0;
}

QFont fixed_font(const QFont& beside) {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    beside.pointSizeF() > 0 ? font.setPointSizeF(beside.pointSizeF()) : font.setPixelSize(beside.pixelSize());
    return font;
}

QString with_units_kept(QString text) {
    static const QRegularExpression before_unit(R"((?<=\d) (?=([nµm]?s|[KMG]i?B|B)\b))");
    return text.replace(before_unit, QChar(QChar::Nbsp));
}

QString exact_time_label(double nanoseconds) {
    constexpr std::array units{"ns", "µs", "ms", "s"};
    std::size_t unit = 0;
    for (; std::abs(nanoseconds) >= 999.999 && unit + 1 < units.size(); ++unit) nanoseconds /= 1000;
    return nanoseconds == 0 ? "0" : QString::number(nanoseconds, 'g', 13) + ' ' + units.at(unit);
}

QWidget* stacked(std::initializer_list<QWidget*> widgets, QWidget* growing) {
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    for (QWidget* widget : widgets) layout->addWidget(widget, widget == growing ? 1 : 0);
    return holder;
}

QWidget* remembered_splitter(const QString& name, Qt::Orientation orientation,
                             std::initializer_list<QWidget*> parts, std::initializer_list<int> shares) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    for (QWidget* part : parts) splitter->addWidget(part);
    QList<int> sizes;
    // Large, so that no part's least size bends the shares.
    for (const int share : shares) sizes.append(100 * share);
    splitter->setSizes(sizes);
    splitter->restoreState(QSettings().value("splitters/" + name).toByteArray());
    QObject::connect(splitter, &QSplitter::splitterMoved,
                     [splitter, name] { QSettings().setValue("splitters/" + name, splitter->saveState()); });
    return splitter;
}

QLabel* plain_label(const char* name, const QString& text) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* one_line_label(const char* name, const QString& text) {
    QLabel* label = new OneLineLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    set_line(label, text);
    return label;
}

void set_line(QLabel* label, const QString& text) {
    label->setText(text);
    label->setToolTip(plain_tooltip(text));
}

QLabel* headline_label(const char* name, double scale) {
    QLabel* label = plain_label(name);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}

QLabel* caption_label(const QString& text) {
    QLabel* label = plain_label("caption", text);
    QFont font = label->font();
    font.setBold(true);
    label->setFont(font);
    return label;
}

QLabel* quiet_label(const char* name, const QString& text) {
    QLabel* label = plain_label(name, text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* notice_label(const char* name) {
    QLabel* label = plain_label(name);
    label->setStyleSheet("QLabel { background: rgba(230, 159, 0, 48); border-radius: 3px; padding: 4px; }");
    label->hide();
    return label;
}

void set_or_hide(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

void show_notes(QLabel* label, const QStringList& notes) {
    constexpr qsizetype room = 3;
    QStringList shown = notes.mid(0, room);
    if (notes.size() > room)
        shown.back() +=
            QString(" (%1 more in this note's tooltip, and in the report.)").arg(notes.size() - room);
    set_or_hide(label, shown.join('\n'));
    label->setToolTip(plain_tooltip(notes.mid(room, 30).join('\n')));
}

QString plain_tooltip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

void show_error(QWidget* parent, const QString& title, const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, title, {}, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(message);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

}  // namespace pinscope::gui
