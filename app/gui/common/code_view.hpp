#pragma once

#include <QPlainTextEdit>
#include <map>

namespace pinscope::gui {

/// CUDA, C++ or Python in a fixed font, with its words coloured and some lines marked.
class CodeView : public QPlainTextEdit {
public:
    explicit CodeView(const char* name);

    /// By line, from 1. A mark's text is its line's tooltip.
    void mark_lines(const std::map<int, QString>& marks);
    void go_to_line(int line);

protected:
    bool viewportEvent(QEvent* event) override;

private:
    std::map<int, QString> marks_;
};

/// From now on.
void colour_code(QTextDocument& document);

/// Read-only, and as high as its lines.
CodeView* code_excerpt(const QString& code, const QFont& beside);

}  // namespace pinscope::gui
