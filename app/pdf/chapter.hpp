#pragma once

#include <QPageLayout>
#include <QPainter>
#include <QTextDocument>
#include <set>

namespace pinscope::pdf {

inline constexpr int dots_per_inch = 96;

/// A part of an HTML report that starts on a new page. It lies on its side if a table needs that. It reads
/// nothing from disk or the network, whatever the text says.
class Chapter : public QTextDocument {
public:
    explicit Chapter(QString html);

    [[nodiscard]] const QPageLayout& paper() const { return paper_; }
    /// Not one that has only the edge of a table, which filled the page before.
    [[nodiscard]] std::set<int> filled_pages() const;
    /// Leaves room under it for a footer.
    void paint_page(QPainter& painter, int page);

protected:
    QVariant loadResource(int type, const QUrl& name) override;

private:
    struct Figure {
        QByteArray svg;
        QSizeF size;
    };

    QString add_figure(const QString& figure);
    void use_paper(QPageLayout::Orientation orientation);
    [[nodiscard]] bool has_too_wide_a_table() const;
    [[nodiscard]] int page_of(const QTextBlock& block, int line) const;
    void keep_together();
    [[nodiscard]] QRectF place_of(const QTextBlock& block, int line) const;

    QList<Figure> figures_;
    QPageLayout paper_;
};

}  // namespace pinscope::pdf
