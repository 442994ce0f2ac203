#include "app/gui/common/outline_view.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QTimer>
#include <QVBoxLayout>

#include "app/gui/common/code_view.hpp"
#include "app/gui/common/plot.hpp"
#include "app/gui/common/scene_view.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/common/table_view.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

using report::Outline;

/// Makes each kind of block a widget.
struct BlockWidgets {
    QVBoxLayout* column;
    QFont font;

    void add_label(QLabel* label, const std::string& text, double scale = 1, bool is_bold = false) const {
        QFont own = font;
        own.setPointSizeF(font.pointSizeF() * scale);
        own.setBold(is_bold);
        label->setFont(own);
        label->setMinimumWidth(1);  // Or one long word would widen the page, and cut off every line.
        label->setText(qt(printable(text)));
        column->addWidget(label);
        label->show();
    }

    void operator()(const Outline::Heading& heading) const {
        if (column->count() > 0) column->addSpacing(6);
        add_label(
            plain_label("heading"), heading.text,
            std::array{1.35, 1.15, 1.0}.at(static_cast<std::size_t>(std::clamp(heading.level, 1, 3) - 1)),
            true);
    }

    void operator()(const Outline::Paragraph& paragraph) const {
        const bool is_lead = paragraph.leads();
        QLabel* label = paragraph.tone == report::Tone::warning ? notice_label("warning")
                                                                : plain_label(is_lead ? "lead" : "text");
        if (paragraph.tone == report::Tone::aside) label->setForegroundRole(QPalette::PlaceholderText);
        const std::map<report::Tone, const char*> tints{{report::Tone::gain, "46, 160, 67"},
                                                        {report::Tone::loss, "220, 50, 40"},
                                                        {report::Tone::note, "140, 145, 155"}};
        if (tints.contains(paragraph.tone))
            label->setStyleSheet(
                QString("QLabel { background: rgba(%1, 48); border-radius: 3px; padding: 6px; }")
                    .arg(tints.at(paragraph.tone)));
        add_label(label, paragraph.text, is_lead ? 1.25 : 1, is_lead);
    }

    void operator()(const Outline::List& list) const {
        for (const auto& item : list.items)
            add_label(
                plain_label("item"),
                (list.is_numbered ? std::to_string(&item - list.items.data() + 1) + ".  " : "•  ") + item);
    }

    void operator()(const Outline::Code& code) const {
        CodeView* view = code_excerpt(qt(code.text), font);
        column->addWidget(view);
        if (!code.is_a_fix) return;
        auto* corner = new QVBoxLayout(view);
        corner->setContentsMargins(2, 2, 2, 2);
        corner->addWidget(copy_button("Copy", qt(code.text)), 0, Qt::AlignTop | Qt::AlignRight);
    }

    void operator()(const Outline::SideBySide& both) const {
        auto* row = new QHBoxLayout;
        column->addLayout(row);
        for (const auto& [title, code] : both.sides) {
            const BlockWidgets side{new QVBoxLayout, font};
            row->addLayout(side.column, 1);
            side.add_label(plain_label("side"), title);
            side(Outline::Code{code});
            side.column->addStretch();
        }
    }

    /// Bars, a data path or a map.
    void operator()(const auto& picture) const {
        (*this)(Outline::Heading{picture.title, 3});
        auto* view = new SceneView("picture");
        QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        view->setSizePolicy(policy);
        view->show_picture(picture);
        column->addWidget(view);
    }

    void operator()(const report::Table& table) const {
        auto* view = new TableView("table");
        view->setFont(font);
        view->show_table(table);
        view->fit_height(16);
        column->addWidget(view);
    }

    void operator()(const report::Chart& chart) const {
        (*this)(Outline::Heading{chart.title, 3});
        auto* plot = new ChartPlot(chart);
        plot->setFont(font);
        plot->setFixedHeight(QFontMetrics(font).height() * 16);
        column->addWidget(plot);
    }
};

}  // namespace

QWidget* outline_widget(const Outline& outline, const QFont& font) {
    auto* page = new QWidget;
    BlockWidgets widgets{new QVBoxLayout(page), font};
    widgets.column->setSpacing(5);
    for (const auto& block : outline.blocks) std::visit(widgets, block);
    widgets.column->addStretch(1);
    return page;
}

QPushButton* copy_button(const QString& title, const QString& text) {
    auto* button = new QPushButton(title);
    button->setObjectName("copy");
    QObject::connect(button, &QPushButton::clicked, button, [=] {
        QGuiApplication::clipboard()->setText(text + '\n');
        button->setText("Copied");
        QTimer::singleShot(1500, button, [=] { button->setText(title); });
    });
    return button;
}

OutlineView::OutlineView(const char* name) {
    setObjectName(name);
    setAccessibleName(name);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setBackgroundRole(QPalette::Base);
}

void OutlineView::show_outline(const Outline& outline) {
    setWidget(outline_widget(outline, font()));
}

}  // namespace pinscope::gui
