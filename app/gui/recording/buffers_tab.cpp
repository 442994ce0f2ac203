#include "app/gui/recording/table_tab.hpp"
#include "core/base/text.hpp"
#include "core/report/buffer_words.hpp"

namespace pinscope::gui {
namespace {

/// A program that copies from ever new addresses has millions.
constexpr std::size_t most_listed_buffers = 20'000;

/// Each host buffer; and for the selected one, what the trace shows of it, and each of its uses.
class BuffersTab : public TableTab {
public:
    explicit BuffersTab(Explored shown) : TableTab(std::move(shown), "buffers") {
        verdict_->setContentsMargins(4, 0, 4, 0);
        verdict_->setMinimumWidth(1);
        details_ = stacked({verdict_, uses_}, uses_);
        details_->hide();
        column().insertWidget(
            0, remembered_splitter("buffers-down", Qt::Vertical, {&table(), details_}, {46, 54}), 1);
        const std::size_t count = explored().buffers ? explored().buffers->all.size() : 0;
        show_key((count > most_listed_buffers ? QString("These are the busiest of %1. ").arg(count) : "") +
                     "A pageable buffer's size and life are those seen in its copies.",
                 report::buffer_table_key);
        connect(uses_, &TableView::picked, this, [this](std::size_t row) {
            Focus focus = focus_on_item(explored(), listed_.at(row));
            focus.kind = Focus::Kind::buffer;
            focus.buffer = buffer_;
            emit picked(focus, true);
        });
    }

    void show_focus(const Focus& focus) override {
        if (!explored().buffers) return;
        const auto& all = explored().buffers->all;
        const auto is_at_the_line = [&](const analysis::HostBuffer& it) {
            return focus.kind == Focus::Kind::line && focus.site &&
                   (recording().subject->site_of(it.block) == focus.site ||
                    std::ranges::count(it.lines, focus.site) > 0);
        };
        auto buffer = focus.buffer;
        if (const auto first = buffer ? all.end() : std::ranges::find_if(all, is_at_the_line);
            first != all.end())
            buffer = all.id_of(*first);
        table().select(buffer.index < most_listed_buffers ? std::optional<std::size_t>(buffer.index)
                                                          : std::nullopt);
        if (std::exchange(buffer_, buffer) != buffer) list_uses();
        const auto use = focus.item ? std::ranges::find(listed_, *focus.item) : listed_.end();
        uses_->select(use != listed_.end() ? std::optional<std::size_t>(use - listed_.begin())
                                           : std::nullopt);
    }

protected:
    void refill() override {
        if (explored().buffers)
            table().show_table(
                report::buffer_table(recording(), *explored().buffers, most_listed_buffers, figures().range));
        table().set_placeholder(
            explored().buffers
                ? "No host memory was locked or copied."
                : "An imported trace has no host addresses, so its buffers are not known. Lines has "
                  "each copy's kind of memory, and `pinscope record` has the buffers.");
        list_uses();
    }

    void pick(std::size_t row, bool is_opened) override {
        emit picked(focus_on_buffer(explored(), {static_cast<std::uint32_t>(row)}), is_opened);
    }

private:
    void list_uses() {
        details_->setVisible(bool(buffer_));
        listed_.clear();
        if (buffer_) {
            const analysis::HostBuffer& buffer = explored().buffers->all[buffer_];
            verdict_->setText(qt(printable(report::verdict_on(recording(), *explored().buffers, buffer))));
            listed_ = analysis::uses_of(*explored().timeline, buffer);
        }
        if (const auto range = figures().range) {
            std::erase_if(listed_, [&](analysis::TimelineItem use) {
                const Nanos start = explored().timeline->span_of(use).start;
                return start < range->start || start >= range->end;
            });
        }
        uses_->show_rows(report::use_columns(), listed_.size(), [this](std::size_t row) {
            return report::use_cells(*explored().timeline, listed_.at(row));
        });
        uses_->set_placeholder("Nothing used it in this time.");
    }

    QLabel* verdict_ = plain_label("verdict");
    TableView* uses_ = new TableView("uses");
    QWidget* details_ = nullptr;
    trace::Id<analysis::HostBuffer> buffer_;
    analysis::TimelineItems listed_;
};

}  // namespace

RecordingTab* buffers_tab(Explored explored) {
    return new BuffersTab(std::move(explored));
}

}  // namespace pinscope::gui
