#include "app/gui/lab/mode_picker.hpp"

#include <QVBoxLayout>

#include "app/gui/common/plot.hpp"
#include "app/gui/common/style.hpp"
#include "core/report/lab_pictures.hpp"

namespace pinscope::gui {

ModePicker::ModePicker() {
    auto* basic = new QVBoxLayout(this);
    auto* others = new QVBoxLayout(others_);
    for (QVBoxLayout* layout : {basic, others}) {
        layout->setContentsMargins(0, 0, 0, 0);
        layout->setSpacing(1);
    }
    for (const auto& mode : lab::all_modes()) {
        auto* box = boxes_.emplace_back(new QCheckBox(qt(mode.name)));
        box->setObjectName(qt(mode.name));
        box->setToolTip(plain_tooltip(qt(mode.summary)));
        box->setAccessibleDescription(qt(mode.summary) + ' ' + qt(mode.when_to_use));
        box->setChecked(lab::is_basic(mode.mode));
        connect(box, &QCheckBox::toggled, this, &ModePicker::changed);
        QLabel* advice = quiet_label("when-to-use", qt(mode.when_to_use));
        advice->setIndent(fontMetrics().height() + 4);
        for (QWidget* widget : std::initializer_list<QWidget*>{box, advice})
            (lab::is_basic(mode.mode) ? basic : others)->addWidget(widget);
    }
    more_->setObjectName("more-modes");
    more_->setText("More modes");
    more_->setCheckable(true);
    more_->setAutoRaise(true);
    more_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto show_others = [this](bool are_shown) {
        others_->setVisible(are_shown);
        more_->setArrowType(are_shown ? Qt::DownArrow : Qt::RightArrow);
    };
    connect(more_, &QToolButton::toggled, this, show_others);
    basic->addWidget(more_);
    basic->addWidget(others_);
    show_others(false);
    draw_icons();
}

void ModePicker::draw_icons() {
    for (const auto& mode : lab::all_modes()) {
        QCheckBox& box = *boxes_.at(static_cast<std::size_t>(mode.mode));
        box.setIconSize({2 * fontMetrics().height(), fontMetrics().height()});
        box.setIcon(icon_of(report::look_of(mode.mode, mode.expected), *this));
    }
}

void ModePicker::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && !boxes_.empty()) draw_icons();
}

void ModePicker::add_to_more(QWidget* widget) {
    others_->layout()->addWidget(widget);
}

void ModePicker::offer(const std::set<lab::Mode>& modes) {
    for (const auto& mode : lab::all_modes())
        boxes_.at(static_cast<std::size_t>(mode.mode))->setEnabled(modes.contains(mode.mode));
}

void ModePicker::tick(const std::vector<lab::Mode>& modes) {
    for (const auto& mode : lab::all_modes()) {
        QCheckBox* box = boxes_.at(static_cast<std::size_t>(mode.mode));
        const QSignalBlocker quiet(box);
        box->setChecked(std::ranges::count(modes, mode.mode) > 0);
    }
    if (!std::ranges::all_of(modes, lab::is_basic)) more_->setChecked(true);
    emit changed();
}

std::vector<lab::Mode> ModePicker::ticked() const {
    std::vector<lab::Mode> modes;
    for (const auto& mode : lab::all_modes()) {
        if (boxes_.at(static_cast<std::size_t>(mode.mode))->isChecked()) modes.push_back(mode.mode);
    }
    return modes;
}

}  // namespace pinscope::gui
