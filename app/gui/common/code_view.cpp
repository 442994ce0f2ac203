#include "app/gui/common/code_view.hpp"

#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QToolTip>

#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

/// Its colours read on both light and dark.
class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        static const QRegularExpression token(
            R"re((//.*|#\s.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b\d[\w.]*)|)re"
            R"re((#\w+|\b(?:__\w+__|(?:thread|block|grid)(?:Idx|Dim)|as|auto|bool|break|char|class|const|constexpr|continue|def|do|)re"
            R"re(double|else|extern|float|for|from|if|import|in|int|long|return|size_t|sizeof|struct|template|unsigned|void|while|with)\b))re");
        const QColor comment(0x80, 0x88, 0x90);
        const std::array colours{comment, QColor(0xB8, 0x7A, 0x1E), QColor(0x9C, 0x74, 0xE6)};
        qsizetype from = 0;
        setCurrentBlockState(0);
        if (previousBlockState() == in_comment) {
            from = line.contains("*/") ? line.indexOf("*/") + 2 : line.size();
            setFormat(0, static_cast<int>(from), comment);
            if (!line.contains("*/")) setCurrentBlockState(in_comment);
        }
        for (const auto& match : token.globalMatch(line, from)) {
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                      colours.at(static_cast<std::size_t>(match.lastCapturedIndex() - 1)));
            if (match.captured().startsWith("/*") && !match.captured().endsWith("*/"))
                setCurrentBlockState(in_comment);
        }
    }

private:
    static constexpr int in_comment = 1;
};

}  // namespace

CodeView::CodeView(const char* name) {
    setObjectName(name);
    setAccessibleName(name);
    setFont(fixed_font(font()));
    setLineWrapMode(NoWrap);
    setTabChangesFocus(true);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    colour_code(*document());
}

void colour_code(QTextDocument& document) {
    (new Highlighter(&document))->rehighlight();  // The document owns it.
}

void CodeView::mark_lines(const std::map<int, QString>& marks) {
    marks_ = marks;
    QList<QTextEdit::ExtraSelection> selections;
    for (const auto& [line, text] : marks) {
        const QTextBlock block = document()->findBlockByNumber(line - 1);
        if (!block.isValid()) continue;
        QTextEdit::ExtraSelection selection{QTextCursor(block), {}};
        selection.format.setBackground(QColor(230, 159, 0, 70));
        selection.format.setProperty(QTextFormat::FullWidthSelection, true);
        selections.append(selection);
    }
    setExtraSelections(selections);
}

void CodeView::go_to_line(int line) {
    const QTextBlock block = document()->findBlockByNumber(line - 1);
    if (!block.isValid()) return;
    setTextCursor(QTextCursor(block));
    centerCursor();
}

bool CodeView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QPlainTextEdit::viewportEvent(event);
    const auto& help = dynamic_cast<QHelpEvent&>(*event);
    const auto mark = marks_.find(cursorForPosition(help.pos()).blockNumber() + 1);
    QToolTip::showText(help.globalPos(), mark != marks_.end() ? plain_tooltip(mark->second) : QString(),
                       this);
    return true;
}

CodeView* code_excerpt(const QString& code, const QFont& beside) {
    auto* view = new CodeView("code");
    view->setFont(fixed_font(beside));
    view->setReadOnly(true);
    view->setPlainText(code);
    view->setFrameShape(QFrame::NoFrame);
    view->viewport()->setBackgroundRole(QPalette::Window);
    view->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    view->setFixedHeight(view->blockCount() * (view->fontMetrics().lineSpacing() + 1) + 10 +
                         view->horizontalScrollBar()->sizeHint().height());
    return view;
}

}  // namespace pinscope::gui
