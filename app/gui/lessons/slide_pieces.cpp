#include "app/gui/lessons/slide_pieces.hpp"

#include <QAbstractButton>
#include <QAbstractTextDocumentLayout>
#include <QPainter>
#include <QTextDocument>

#include "app/gui/common/code_view.hpp"
#include "app/gui/common/path_player.hpp"
#include "app/gui/common/plot.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

using report::Outline;

/// As many lines of code, or rows of a table, as fit a slide in its smallest type.
constexpr std::size_t lines_on_a_slide = 24;
constexpr std::size_t rows_on_a_slide = 14;
constexpr double code_size = 0.82;
constexpr double picture_size = 0.74;

QFont with_pixels(QFont font, double pixels) {
    font.setPixelSize(std::max(1, static_cast<int>(pixels)));
    return font;
}

/// Code or a table, or two pieces of code side by side. A long line makes the type smaller, and in the end
/// wraps.
class Columns : public QWidget {
public:
    Columns(QWidget* slide, bool is_code) : QWidget(slide), is_code_(is_code) {
        setObjectName(is_code ? "code" : "table");
    }

    QTextDocument& add(const std::string& title = {}) {
        columns_.push_back({qt(printable(title)), new QTextDocument(this)});
        return *columns_.back().document;
    }

    int fit(double type, int width) {
        const double wanted = code_size * type;
        gap_ = type / 2;
        const double room = width - gap_ * static_cast<double>(columns_.size() - 1);
        // Type is hinted to whole pixels, so its width does not shrink in step with its size.
        double pixels = std::max(0.55 * wanted, std::min(wanted, wanted * room / set_type(wanted)));
        double needed = set_type(pixels);
        while (needed > room && pixels > 0.55 * wanted) needed = set_type(--pixels);
        double height = 0;
        title_height_ = 0;
        for (Column& column : columns_) {
            column.width = is_code_ ? column.width * room / needed : std::min(column.width, room);
            column.document->setTextWidth(column.width);
            height = std::max(height, column.document->size().height());
            if (!column.title.isEmpty()) title_height_ = 1.2 * fontMetrics().height();
        }
        return qCeil(title_height_ + height);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        QAbstractTextDocumentLayout::PaintContext context;
        context.palette = palette();
        for (const Column& column : columns_) {
            painter.setPen(palette().color(QPalette::Text));
            painter.drawText(QRectF(0, 0, column.width, title_height_), Qt::AlignVCenter, column.title);
            painter.translate(0, title_height_);
            if (is_code_)
                painter.fillRect(QRectF(0, 0, column.width, height()), palette().brush(QPalette::Window));
            column.document->documentLayout()->draw(&painter, context);
            painter.translate(column.width + gap_, -title_height_);
        }
    }

private:
    struct Column {
        QString title;
        QTextDocument* document;
        double width = 0;
    };

    /// Returns the width that all need with no line wrapped.
    double set_type(double pixels) {
        const QFont plain = with_pixels(parentWidget()->font(), pixels);
        QFont bold = plain;
        bold.setBold(true);
        setFont(bold);
        double needed = 0;
        for (Column& column : columns_) {
            column.document->setDefaultFont(is_code_ ? fixed_font(plain) : plain);
            column.document->setDocumentMargin(pixels / 3);
            column.document->setTextWidth(-1);
            needed += column.width = std::max<double>(column.document->idealWidth(),
                                                      fontMetrics().horizontalAdvance(column.title)) +
                                     2;
        }
        return needed;
    }

    bool is_code_;
    std::vector<Column> columns_;
    double gap_ = 0;
    double title_height_ = 0;
};

class Choice : public QAbstractButton {
public:
    using QAbstractButton::QAbstractButton;

    int fit(double type, int width) {
        setFont(with_pixels(font(), type));
        return fontMetrics()
                   .boundingRect(0, 0, width - 2 * inset(), 0, Qt::TextWordWrap, accessibleName())
                   .height() +
               inset();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(
            QPen(palette().color(hasFocus() ? QPalette::Text : QPalette::Mid), hasFocus() ? 2.5 : 1));
        painter.setBrush(palette().brush(isChecked() ? QPalette::Highlight : QPalette::Window));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), inset() / 2.0, inset() / 2.0);
        painter.setPen(
            palette().color(QPalette::Active, isChecked() ? QPalette::HighlightedText : QPalette::Text));
        painter.drawText(rect().adjusted(inset(), 0, -inset(), 0),
                         int{Qt::TextWordWrap} | int{Qt::AlignVCenter}, accessibleName());
    }

private:
    [[nodiscard]] int inset() const { return fontMetrics().height() * 2 / 3; }
};

/// Parts of about one length, of which none is longer than `most`.
std::size_t part_length(std::size_t count, std::size_t most) {
    return divide_up(count, std::max<std::size_t>(divide_up(count, most), 1));
}

struct PieceMaker {
    QWidget* slide;
    std::vector<SlidePiece> pieces{};

    void add_columns(Columns* columns) {
        pieces.push_back({columns, [columns](double type, int width) { return columns->fit(type, width); }});
    }

    void add_code(std::span<const Outline::SideBySide::Side> sides) {
        std::vector<QStringList> lines;
        for (const auto& side : sides) lines.push_back(qt(side.code).split('\n'));
        const auto count = static_cast<std::size_t>(std::ranges::max(lines, {}, &QStringList::size).size());
        const std::size_t length = part_length(count, lines_on_a_slide);
        for (std::size_t first = 0; first < count; first += length) {
            auto* columns = new Columns(slide, true);
            for (std::size_t side = 0; side < sides.size(); ++side) {
                const QString code =
                    lines[side].mid(static_cast<qsizetype>(first), static_cast<qsizetype>(length)).join('\n');
                QTextDocument& document = columns->add(sides[side].title);
                document.setPlainText(code);
                colour_code(document);
                columns->setAccessibleName(columns->accessibleName() + qt(sides[side].title) + '\n' + code +
                                           '\n');
            }
            add_columns(columns);
        }
    }

    void operator()(const Outline::Heading& heading) {
        pieces.push_back(text_piece(plain_label("heading"), heading.text, 0.9, true, slide));
        pieces.back().leads_to_next = true;
    }

    void operator()(const Outline::Paragraph& paragraph) {
        using enum report::Tone;
        const auto new_label = [&] {
            if (paragraph.tone == aside) return quiet_label("aside");
            if (paragraph.tone == warning) return notice_label("warning");
            return plain_label(paragraph.tone == lead ? "lead" : "text");
        };
        constexpr std::array sizes{1.0, 1.12, 0.75, 0.75};
        pieces.push_back(text_piece(new_label(), paragraph.text,
                                    sizes.at(static_cast<std::size_t>(paragraph.tone)),
                                    paragraph.tone == lead, slide));
        pieces.back().leads_to_next = paragraph.text.ends_with(':');
    }

    void operator()(const Outline::List& list) {
        for (const auto& item : list.items) (*this)(Outline::Paragraph{"•  " + item});
    }

    void operator()(const Outline::Code& code) {
        add_code(std::array{Outline::SideBySide::Side{"", code.text}});
    }

    /// Wide and short, they are larger one under the other.
    void operator()(const Outline::SideBySide& both) {
        std::size_t letters = 0;
        std::size_t lines = 0;
        for (const auto& side : both.sides) {
            const auto all = split(side.code, '\n');
            letters += std::ranges::max(all, {}, &std::string_view::size).size();
            lines += all.size();
        }
        if (letters <= 100 || lines > lines_on_a_slide / 2) return add_code(both.sides);
        for (const auto& side : both.sides) add_code({&side, 1});
    }

    void operator()(const report::Table& table) {
        const std::size_t length = part_length(table.rows.size(), rows_on_a_slide);
        for (std::size_t first = 0; first < table.rows.size(); first += length) {
            const auto rows =
                std::span(table.rows).subspan(first, std::min(length, table.rows.size() - first));
            const report::Table part{table.columns, {rows.begin(), rows.end()}};
            auto* columns = new Columns(slide, false);
            QTextDocument& document = columns->add();
            document.setDefaultStyleSheet("th, td { padding: 1px 30px 1px 0; }");
            document.setHtml(qt(report::as_html_body({.blocks = {part}})));
            columns->setAccessibleName(qt(part.as_text()));
            add_columns(columns);
        }
    }

    void operator()(const report::Chart& chart) {
        (*this)(Outline::Heading{chart.title, 3});
        auto* plot = new ChartPlot(chart);
        plot->setParent(slide);
        pieces.push_back(
            {plot,
             [plot](double type, int width) {
                 plot->setFont(with_pixels(plot->font(), std::min(picture_size * type, width / 60.0)));
                 return std::max(plot->minimumSizeHint().height(), 15 * plot->fontMetrics().height());
             },
             true, true});
    }

    void operator()(const report::PathPicture& picture) {
        // Any larger, and the stations that are not used would have to go.
        constexpr double ems_across = 70;
        auto* player = new PathPlayer;
        player->setParent(slide);
        player->show_path(picture);
        pieces.push_back({player,
                          [player](double type, int width) {
                              player->setFont(with_pixels(player->font(),
                                                          std::min(picture_size * type, width / ems_across)));
                              return player->height_at(width);
                          },
                          true, true});
    }

    void operator()(const auto& picture) {
        (*this)(Outline::Heading{picture.title, 3});
        auto* view = new SceneView("picture");
        view->setParent(slide);
        view->show_picture(picture);
        pieces.push_back({view,
                          [view](double type, int width) {
                              view->setFont(with_pixels(view->font(), picture_size * type));
                              return view->heightForWidth(width);
                          },
                          true});
    }
};

}  // namespace

std::vector<SlidePiece> pieces_of(const Outline::Block& block, QWidget* slide) {
    PieceMaker maker{slide};
    std::visit(maker, block);
    return std::move(maker.pieces);
}

SlidePiece text_piece(QLabel* label, const std::string& text, double size, bool is_bold, QWidget* slide) {
    label->setParent(slide);
    label->setText(with_units_kept(qt(printable(text))));
    label->setAlignment(Qt::AlignTop);
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    return {
        label, [=](double type, int width) {
            QFont font = with_pixels(label->font(), size * type);
            font.setBold(is_bold);
            // A word is not broken, so the longest one must fit.
            const int widest =
                QFontMetrics(font).boundingRect(0, 0, width, 0, Qt::TextWordWrap, label->text()).width();
            label->setFont(widest > width ? with_pixels(font, 0.95 * size * type * width / widest) : font);
            return label->heightForWidth(width);
        }};
}

SlidePiece choice_piece(const std::string& text, QWidget* slide) {
    auto* choice = new Choice(slide);
    choice->setAccessibleName(qt(printable(text)));
    choice->setCheckable(true);
    choice->setFocusPolicy(Qt::TabFocus);
    return {choice, [choice](double type, int width) { return choice->fit(type, width); }};
}

}  // namespace pinscope::gui
