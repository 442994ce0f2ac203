#include "app/gui/recording/comparison_page.hpp"

#include <QHBoxLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"
#include "core/io/import/open.hpp"
#include "core/report/file_names.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::gui {
namespace {

analysis::Analysis analysis_of(const ComparisonPage::Source& source, const std::stop_token& stop) {
    if (source.results) return source.results();
    return analysis::analyse(import::open({source.files.begin(), source.files.end()}, [&](double /*share*/) {
        if (stop.stop_requested()) throw Cancelled();
    }));
}

}  // namespace

ComparisonPage::Source ComparisonPage::source_in(const QStringList& paths, bool is_a_recording) {
    const auto files = native_names(paths);
    return {qt(report::stem_of(report::name_of_files(files))), {}, is_a_recording, {}, files};
}

ComparisonPage::ComparisonPage(Source before, Source after, std::function<std::vector<Source>()> open)
    : open_(std::move(open)), picked_{1, 0}, view_(new OutlineView("comparison")) {
    add_source(std::move(after));
    add_source(std::move(before));
    auto* swap = new QPushButton("⇄ &Swap");
    swap->setObjectName("swap");
    connect(swap, &QPushButton::clicked, this, [this] {
        std::swap(picked_[0], picked_[1]);
        compare();
    });
    auto* row = new QHBoxLayout;
    for (std::size_t side = 0; side < pickers_.size(); ++side) {
        QComboBox* picker = pickers_.at(side);
        picker->setObjectName(side == 0 ? "before" : "after");
        picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        auto* label = new QLabel(side == 0 ? "&Before" : "&After");
        label->setBuddy(picker);
        row->addWidget(label);
        row->addWidget(picker, 1);
        if (side == 0) row->addWidget(swap);
        connect(picker, &QComboBox::activated, this, [this, side] { pick(side); });
    }
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(row);
    layout->addWidget(view_, 1);
    setFocusProxy(view_);
    compare();
}

void ComparisonPage::add_source(Source source) {
    const auto is_taken = [&](const QString& name) {
        return std::ranges::count(sources_, name, &Source::name) > 0;
    };
    if (is_taken(source.name) && !source.files.empty()) source.name = qt_path(source.files.front());
    sources_.push_back(std::move(source));
}

void ComparisonPage::showEvent(QShowEvent* event) {
    Page::showEvent(event);
    for (Source& source : open_()) {
        const auto same = std::ranges::find(sources_, source.name, &Source::name);
        if (source.is_a_recording != sources_.front().is_a_recording) continue;
        if (same == sources_.end()) sources_.push_back(std::move(source));
    }
    list_sources();
}

void ComparisonPage::list_sources() {
    for (std::size_t side = 0; side < pickers_.size(); ++side) {
        QComboBox* picker = pickers_.at(side);
        picker->clear();
        for (const Source& source : sources_) picker->addItem(source.name);
        picker->addItem("Another file…");
        picker->setCurrentIndex(static_cast<int>(picked_.at(side)));
    }
}

void ComparisonPage::pick(std::size_t side) {
    const auto chosen = static_cast<std::size_t>(pickers_.at(side)->currentIndex());
    if (chosen == sources_.size()) {
        const QStringList paths = ask_for_files(this, "Compare With");
        if (paths.isEmpty()) return list_sources();
        add_source(source_in(paths, sources_.front().is_a_recording));
    }
    if (picked_.at(1 - side) == chosen) picked_.at(1 - side) = picked_.at(side);
    picked_.at(side) = chosen;
    compare();
}

void ComparisonPage::say(const QString& words, report::Tone tone) {
    report::Outline outline;
    outline.say(words.toStdString(), tone);
    view_->show_outline(outline);
}

void ComparisonPage::compare() {
    list_sources();
    comparison_ = nullptr;
    say("Comparing…", report::Tone::aside);
    emit changed();
    comparing_.start([this, sides = picked_, before = sources_[picked_[0]],
                      after = sources_[picked_[1]]](const std::stop_token& stop) {
        auto earlier = analysis_of(before, stop);
        const auto made = std::make_shared<const analysis::Comparison>(
            analysis::compare(std::move(earlier), analysis_of(after, stop)));
        return [this, sides, made, outline = report::tailored(report::outline_of(*made))] {
            comparison_ = made;
            // A file is read once.
            if (!sources_[sides[0]].results) sources_[sides[0]].results = [made] { return made->before; };
            if (!sources_[sides[1]].results) sources_[sides[1]].results = [made] { return made->after; };
            view_->show_outline(outline);
            emit changed();
        };
    });
}

QString ComparisonPage::title() const {
    return sources_[picked_[0]].name + " → " + sources_[picked_[1]].name;
}

Page::Reports ComparisonPage::reports() const {
    if (!comparison_) return {};
    return [made = comparison_] {
        return std::vector{Report{{}, report::outline_of(*made), [made](const report::Format& format) {
                                      return format.render_comparison(*made);
                                  }}};
    };
}

}  // namespace pinscope::gui
