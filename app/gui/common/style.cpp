#include "app/gui/common/style.hpp"

#include <QMessageBox>

namespace pinscope::gui {

QColor colour_of(std::optional<trace::HostKind> kind) {
    switch (kind.value_or(trace::HostKind::none)) {
        case trace::HostKind::pageable: return {0xD5, 0x5E, 0x00};
        case trace::HostKind::pinned: return {0x00, 0x72, 0xB2};
        case trace::HostKind::mapped: return {0x00, 0x9E, 0x73};
        case trace::HostKind::managed: return {0xCC, 0x79, 0xA7};
        default: return {0x7A, 0x7F, 0x87};
    }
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

QLabel* headline_label(const char* name) {
    QLabel* label = plain_label(name);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * 1.5);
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
