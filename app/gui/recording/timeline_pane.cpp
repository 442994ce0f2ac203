#include "app/gui/recording/timeline_pane.hpp"

#include <QGuiApplication>
#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "app/gui/common/timeline/minimap.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

bool marks_the_same(const Focus& one, const Focus& other) {
    if (one.kind != other.kind) return false;
    if (one.kind == Focus::Kind::buffer) return one.buffer == other.buffer;
    return one.kind == Focus::Kind::kernel ? one.kernel == other.kernel
                                           : one.site == other.site && one.gap == other.gap;
}

}  // namespace

TimelinePane::TimelinePane(std::shared_ptr<const Exploration> explored)
    : explored_(std::move(explored)),
      count_(one_line_label("matches")),
      details_(one_line_label("selection", TimelineView::help)) {
    view_->show_timeline(explored_->timeline);
    search_->setObjectName("search");
    search_->setAccessibleName("search");
    search_->setPlaceholderText("Find a kernel, range, call, line or buffer (Ctrl+F)");
    search_->setToolTip(
        "Also: pageable, pinned, mapped, upload, download, step 12, slow, buffer 3, or an address.");
    search_->setClearButtonEnabled(true);
    search_->setFixedWidth(fontMetrics().horizontalAdvance(search_->placeholderText()) + 40);
    expand_->setObjectName("expand");
    expand_->setText("Whole Window");
    expand_->setToolTip("Give the timeline the whole window (F11)");
    expand_->setCheckable(true);

    auto* bar = new QHBoxLayout;
    bar->setSpacing(3);
    bar->addWidget(search_);
    for (const bool forwards : {false, true}) {
        auto* button = new QToolButton;
        button->setObjectName(forwards ? "next" : "previous");
        button->setAccessibleName(button->objectName());
        button->setArrowType(forwards ? Qt::DownArrow : Qt::UpArrow);
        button->setToolTip(forwards ? "The next that is marked (F3)"
                                    : "The previous that is marked (Shift+F3)");
        connect(button, &QToolButton::clicked, this, [this, forwards] { step(forwards); });
        bar->addWidget(button);
    }
    bar->addWidget(count_, 2);
    bar->addWidget(new Minimap(*view_), 4);
    bar->addWidget(expand_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addLayout(bar);
    layout->addWidget(view_, 1);
    layout->addWidget(details_);

    connect(search_, &QLineEdit::textChanged, this, &TimelinePane::mark_search);
    connect(search_, &QLineEdit::returnPressed, this, [this] {
        if (!marks_search_) mark_search();
        step(!QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier));
    });
}

void TimelinePane::show_focus(const Focus& focus, bool goes_there) {
    const bool is_new = !marks_the_same(focus, focus_) || (marks_search_ && goes_there);
    focus_ = focus;
    view_->show_selected(focus.item);
    set_line(details_,
             focus.item ? qt(printable(explored_->timeline->details(*focus.item))) : TimelineView::help);
    // A search stays marked while its matches, or any other bars, are looked at.
    const bool keeps_search = marks_search_ && (focus.item || focus.kind == Focus::Kind::nothing);
    if (is_new && !keeps_search) mark_focus();
    once_marked_ = nullptr;
    if (goes_there && focus.item) view_->reveal(*focus.item, true);
    if (goes_there && !focus.item) is_busy() ? void(once_marked_ = [this] { go_to_marks(); }) : go_to_marks();
    count();
}

void TimelinePane::mark_search() {
    const QString text = search_->text().trimmed();
    if (text.isEmpty()) return mark_focus();
    marks_search_ = true;
    mark({}, [explored = explored_, wanted = text.toStdString()](const std::stop_token& stop) {
        return analysis::search(*explored->timeline, explored->buffers ? &*explored->buffers : nullptr,
                                wanted, stop);
    });
}

void TimelinePane::mark_focus() {
    marks_search_ = false;
    mark(qt(printable(name_of(*explored_, focus_))),
         [explored = explored_, focus = focus_](const std::stop_token& /*stop*/) {
             return items_of(*explored, focus);
         });
}

void TimelinePane::mark(const QString& name,
                        std::function<analysis::TimelineItems(const std::stop_token&)> find) {
    marked_name_ = name;
    once_marked_ = nullptr;
    // Freeing millions of marks would hold the window up, so the work takes the old ones with it.
    const auto old = std::make_shared<std::shared_ptr<const analysis::Matches>>(view_->scene().marked);
    view_->show_marks(nullptr);
    marking_.start(
        [this, old, find = std::move(find), timeline = explored_->timeline](const std::stop_token& stop) {
            old->reset();
            const auto found = find(stop);
            auto marks =
                stop.stop_requested() ? nullptr : std::make_shared<const analysis::Matches>(*timeline, found);
            if (stop.stop_requested()) marks.reset();
            return [this, marks] {
                view_->show_marks(marks);
                count();
                if (once_marked_) std::exchange(once_marked_, nullptr)();
            };
        });
    count();
}

std::optional<std::size_t> TimelinePane::place_of_selected() const {
    const TimelineScene& scene = view_->scene();
    if (!scene.selected || !scene.marked) return std::nullopt;
    const Nanos start = scene.timeline->span_of(*scene.selected).start;
    const auto& items = scene.marked->items();
    for (std::size_t place = scene.marked->first_from(start);
         place < items.size() && scene.timeline->span_of(items[place]).start == start; ++place) {
        if (items[place] == scene.selected) return place;
    }
    return std::nullopt;
}

void TimelinePane::count() {
    const auto& marked = view_->scene().marked;
    if (!marked) return set_line(count_, marks_search_ ? "Searching…" : "");
    const std::size_t total = marked->items().size();
    const auto place = place_of_selected();
    QString words =
        place ? QString("%1 of %2").arg(*place + 1).arg(total)
              : qt(marks_search_ ? counted(total, "match", "matches") : std::to_string(total) + " marked");
    if (total == 0) words = marks_search_ ? "No match" : "";
    set_line(count_, total > 0 && !marks_search_ ? words + ": " + marked_name_ : words);
}

void TimelinePane::step(bool forwards) {
    const TimelineScene& scene = view_->scene();
    if (!scene.marked) return void(once_marked_ = [this, forwards] { step(forwards); });
    const auto& items = scene.marked->items();
    if (items.empty()) return;
    const auto place = place_of_selected();
    const std::size_t from = place.value_or(scene.marked->first_from(scene.view.start));
    const std::size_t onwards = place ? from + 1 : from;
    const analysis::TimelineItem next = items[(forwards ? onwards : from + items.size() - 1) % items.size()];
    view_->reveal(next, true);
    emit stepped_to(next);
}

/// Of the marks, the first in the range or the steady state; for a finding, the first copy that goes its way.
analysis::TimelineItem TimelinePane::first_to_show() const {
    const TimelineScene& scene = view_->scene();
    const auto& items = scene.marked->items();
    const auto from = items.begin() + static_cast<std::ptrdiff_t>(scene.marked->first_from(
                                          scene.range.value_or(scene.timeline->opening_view()).start));
    const analysis::Finding* finding =
        focus_.card && focus_.kind == Focus::Kind::line ? explored_->cards[*focus_.card].finding : nullptr;
    const auto goes_its_way = [&](analysis::TimelineItem item) {
        if (finding == nullptr || item.kind != analysis::TimelineItem::Kind::copy) return false;
        const trace::Direction direction = explored_->trace().copies[item.row].direction;
        return direction == trace::Direction::h2d
                   ? finding->usage.uploads
                   : direction == trace::Direction::d2h && finding->usage.downloads;
    };
    for (const auto start : {from, items.begin()}) {
        if (const auto copy = std::find_if(start, items.end(), goes_its_way); copy != items.end())
            return *copy;
    }
    return from != items.end() ? *from : items.front();
}

/// To the longest of some gaps; else to the first mark, with the step that holds it.
void TimelinePane::go_to_marks() {
    const TimelineScene& scene = view_->scene();
    if (!scene.marked || scene.marked->items().empty()) return;
    const auto& items = scene.marked->items();
    const auto& timeline = *scene.timeline;
    if (focus_.gap) {
        const trace::Span longest = focus_.gap->longest_gap;
        const auto gap =
            std::ranges::max(items, {}, [&](auto item) { return timeline.span_of(item).overlap(longest); });
        view_->fit({longest.start - longest.duration(), longest.end + longest.duration()});
        view_->reveal(gap, false);
        return emit stepped_to(gap);
    }
    const analysis::TimelineItem item = first_to_show();
    if (const auto& steps = explored_->recording().steps) {
        const Nanos start = timeline.span_of(item).start;
        const auto step =
            std::ranges::upper_bound(steps->all, start, {}, [](const auto& it) { return it.span.end; });
        if (step != steps->all.end() && step->span.start <= start) view_->fit(step->span);
    }
    view_->reveal(item, true);
    emit stepped_to(item);
}

}  // namespace pinscope::gui
