#include <QDir>
#include <QPainter>
#include <QScrollBar>
#include <QTimer>
#include <QVBoxLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/record/try_dialog.hpp"
#include "app/gui/recording/recording_tab.hpp"
#include "core/base/text.hpp"
#include "core/report/answer.hpp"
#include "core/report/boost_offer.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::gui {
namespace {

/// A card's title on the left and its gain on the right. A click opens or closes the card.
class CardHead : public QAbstractButton {
public:
    CardHead(const report::Card& card, QString place)
        : place_(std::move(place)), title_(qt(printable(card.title))), gain_(qt(card.gain)) {
        setObjectName("card-head");
        setAccessibleName(title_ + (gain_.isEmpty() ? "" : ", " + gain_));
        setCheckable(true);
        setCursor(Qt::PointingHandCursor);
        QFont bold = font();
        bold.setBold(true);
        setFont(bold);
        setFixedHeight(fontMetrics().height() + 8);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().brush(isChecked() ? QPalette::Highlight : QPalette::Window));
        painter.setPen(palette().color(isChecked() ? QPalette::HighlightedText : QPalette::WindowText));
        const QRect inside = rect().adjusted(8, 0, -8, 0);
        const int room = inside.width() - fontMetrics().horizontalAdvance(gain_) - 16;
        painter.drawText(
            inside, Qt::AlignVCenter,
            fontMetrics().elidedText((isChecked() ? "▾ " : "▸ ") + place_ + title_, Qt::ElideMiddle, room));
        painter.drawText(inside, Qt::AlignVCenter | Qt::AlignRight, gain_);
        if (hasFocus()) painter.drawRect(rect().adjusted(1, 1, -2, -2));
    }

private:
    QString place_;  ///< Among the cards, which an open one may push out of view.
    QString title_;
    QString gain_;
};

class FindingsTab : public RecordingTab {
public:
    explicit FindingsTab(Explored shown) : RecordingTab(std::move(shown)) {
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(0, 0, 0, 0);
        layout->addWidget(view_);
        setFocusProxy(view_);
        if (explored().cards.empty()) {
            report::Outline outline;
            outline.heading(report::findings_sentence(recording()));
            outline.say(report::first_advice(recording()));
            report::add_remarks(outline, recording());
            view_->show_outline(outline);
            return;
        }
        auto* page = new QWidget;
        list_ = new QVBoxLayout(page);
        list_->setContentsMargins(4, 4, 4, 4);
        more_ = new QPushButton;
        connect(more_, &QPushButton::clicked, this, [this] { list_up_to(cards_.size() + cards_at_a_time); });
        list_->addWidget(more_);
        list_->addStretch(1);
        view_->setWidget(page);
        list_up_to(cards_at_a_time);
    }

    [[nodiscard]] bool follows_the_range() const override { return false; }

    void show_focus(const Focus& focus) override {
        if (focus.card) list_up_to(*focus.card + 1);
        if (open_) cards_[*open_].head->setChecked(focus.card == open_);
        if (focus.card == open_) return;
        if (open_) cards_[*open_].body->hide();
        open_ = focus.card;
        if (!open_) return;
        Shown& card = cards_[*open_];
        card.head->setChecked(true);
        if (card.body == nullptr) card.frame->layout()->addWidget(card.body = body_of(*open_));
        card.body->show();
        // Once the cards have their new heights.
        QTimer::singleShot(
            0, this, [this, frame = card.frame] { view_->verticalScrollBar()->setValue(frame->y() - 4); });
    }

private:
    struct Shown {
        QFrame* frame;
        CardHead* head;
        QWidget* body = nullptr;  ///< Made when it is first opened.
    };
    static constexpr std::size_t cards_at_a_time = 30;

    void list_up_to(std::size_t count) {
        const auto& all = explored().cards;
        for (std::size_t at = cards_.size(); at < std::min(count, all.size()); ++at) {
            const Shown& card = cards_.emplace_back(
                Shown{new QFrame,
                      new CardHead(all[at],
                                   all.size() > 1 ? QString("%1 of %2: ").arg(at + 1).arg(all.size()) : "")});
            card.frame->setObjectName("card");
            card.frame->setFrameShape(QFrame::StyledPanel);
            QLabel* cause = plain_label("cause", qt(printable(report::cause_of(recording(), all[at]))));
            cause->setContentsMargins(8, 0, 8, 0);
            cause->setMinimumWidth(1);
            auto* layout = new QVBoxLayout(card.frame);
            layout->setContentsMargins(0, 0, 0, 4);
            layout->setSpacing(3);
            layout->addWidget(card.head);
            layout->addWidget(cause);
            list_->insertWidget(static_cast<int>(at), card.frame);
            connect(card.head, &QAbstractButton::clicked, this, [this, at] {
                emit picked(open_ == at ? Focus() : focus_on_card(explored(), at), false);
            });
        }
        more_->setText(QString("Show More: %1 Are Left").arg(all.size() - cards_.size()));
        more_->setVisible(cards_.size() < all.size());
    }

    /// As a rule, a recording lies in the folder where its program ran.
    void offer_trial() {
        const auto& files = explored().analysed->files;
        const QString folder =
            files.empty() ? QDir::currentPath() : QFileInfo(qt_path(files.front())).absolutePath();
        const remote::Target& target = window()->findChild<MachineChoice*>()->target();
        TryDialog::offer(this, qt(as_shell_words(report::program_of(recording().recording()))),
                         target.is_local() ? folder : last_folder_on(target));
    }

    QWidget* body_of(std::size_t at) {
        const report::Card& card = explored().cards[at];
        report::Outline outline;
        report::add_card_body(outline, recording(), card);
        auto* buttons = new QWidget;
        auto* row = new QHBoxLayout(buttons);
        row->setContentsMargins(8, 0, 8, 0);
        const auto add_button = [&](const char* name, const QString& title, auto act) {
            auto* button = new QPushButton(title);
            button->setObjectName(name);
            connect(button, &QPushButton::clicked, this, std::move(act));
            row->addWidget(button);
        };
        add_button("show-in-timeline", "Show in Timeline",
                   [this, at] { emit picked(focus_on_card(explored(), at), true); });
        const auto is_code = [](const auto& block) {
            return std::holds_alternative<report::Outline::Code>(block);
        };
        if (const auto fix = std::ranges::find_if(outline.blocks, is_code); fix != outline.blocks.end())
            row->addWidget(copy_button("Copy the Fix", qt(std::get<report::Outline::Code>(*fix).text)));
        if (card.finding != nullptr && card.finding->suits_boost())
            add_button("try-it", "Try It: Boost…", [this] { offer_trial(); });
        if (card.finding != nullptr)
            add_button("lesson", qt("Lesson: " + card.finding->lesson),
                       [this, name = card.finding->lesson] { emit lesson_requested(name); });
        row->addStretch(1);
        if (at + 1 < explored().cards.size())
            add_button("next-card", "Next Finding ↓",
                       [this, at] { emit picked(focus_on_card(explored(), at + 1), false); });
        QWidget* details = outline_widget(outline, font());
        details->layout()->setContentsMargins(8, 2, 8, 2);
        QWidget* body = stacked({buttons, details}, details);
        body->setObjectName("finding");
        return body;
    }

    OutlineView* view_ = new OutlineView("findings");
    QVBoxLayout* list_ = nullptr;
    QPushButton* more_ = nullptr;
    std::vector<Shown> cards_;
    std::optional<std::size_t> open_;
};

}  // namespace

RecordingTab* findings_tab(Explored explored) {
    return new FindingsTab(std::move(explored));
}

}  // namespace pinscope::gui
