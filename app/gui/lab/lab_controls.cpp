#include "app/gui/lab/lab_controls.hpp"

#include <QVBoxLayout>

#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

constexpr const char* same_mode = "same as upload";

/// Keeps the current choice if it is still on offer.
void refill(QComboBox* box, const QStringList& choices) {
    const QString current = box->currentText();
    box->clear();
    box->addItems(choices);
    box->setCurrentIndex(std::max(0, box->findText(current)));
}

QStringList labels_of(const std::vector<Bytes>& sizes) {
    QStringList labels;
    for (const Bytes size : sizes) labels.append(qt(format_bytes(size)));
    return labels;
}

}  // namespace

LabControls::LabControls() : summary_(plain_label("summary")), why_no_run_(plain_label("why-no-run")) {
    const std::initializer_list<std::pair<QWidget*, const char*>> names{
        {source_, "device"}, {kernel_, "kernel"}, {download_mode_, "download-mode"},
        {from_, "from"},     {to_, "to"},         {every_kernel_, "every-kernel"},
        {run_, "run"},       {cancel_, "cancel"}, {progress_, "progress"}};
    for (const auto& [widget, name] : names) widget->setObjectName(name);
    setFixedWidth(fontMetrics().averageCharWidth() * 36);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 6, 0);
    layout->setSpacing(4);
    const auto add_heading = [&](const QString& text, QWidget* buddy) {
        if (layout->count() > 0) layout->addSpacing(6);
        QLabel* heading = caption_label(text);
        heading->setTextInteractionFlags(Qt::NoTextInteraction);
        heading->setBuddy(buddy);
        layout->addWidget(heading);
    };
    add_heading("&Device", source_);
    layout->addWidget(source_);
    add_heading("&Kernel", kernel_);
    layout->addWidget(kernel_);
    layout->addWidget(summary_);
    summary_->setAlignment(Qt::AlignTop);
    summary_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    kernel_->setMaxVisibleItems(20);

    for (const auto& mode : lab::all_modes()) {
        auto* box = modes_.emplace_back(new QCheckBox(qt(mode.name)));
        box->setObjectName(qt(mode.name));
        box->setToolTip(plain_tooltip(qt(mode.summary)));
        box->setChecked(true);
        connect(box, &QCheckBox::toggled, this, &LabControls::picks_changed);
    }
    add_heading("&Modes", modes_.front());
    for (QCheckBox* box : modes_) layout->addWidget(box);
    add_heading("Do&wnload mode", download_mode_);
    layout->addWidget(download_mode_);

    add_heading("&Sizes", from_);
    auto* sizes = new QHBoxLayout;
    sizes->addWidget(from_, 1);
    sizes->addWidget(new QLabel("to"));
    sizes->addWidget(to_, 1);
    layout->addLayout(sizes);
    layout->addSpacing(8);
    layout->addWidget(every_kernel_);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run_);
    buttons->addWidget(cancel_);
    layout->addLayout(buttons);
    layout->addWidget(progress_);
    layout->addWidget(why_no_run_);
    layout->addStretch();
    progress_->setFormat("%v of %m points");

    source_->setPlaceholderText("No GPU");
    source_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(source_, &QComboBox::currentIndexChanged, this, &LabControls::source_changed);
    connect(kernel_, &QComboBox::currentTextChanged, this, &LabControls::describe_kernel);
    for (QComboBox* box : {kernel_, download_mode_, from_, to_}) {
        connect(box, &QComboBox::currentTextChanged, this, &LabControls::picks_changed);
    }
    connect(run_, &QPushButton::clicked, this, &LabControls::run_clicked);
    connect(cancel_, &QPushButton::clicked, this, &LabControls::cancel_clicked);
    show_running(false);
}

void LabControls::set_sources(const QStringList& names, int current) {
    const QSignalBlocker quiet(this);
    source_->clear();
    source_->addItems(names);
    source_->setCurrentIndex(current);
}

void LabControls::describe_kernel() {
    const auto* kernel = kernels::find(kernel_->currentText().toStdString());
    summary_->setText(kernel != nullptr ? qt(kernel->summary) : QString());
}

void LabControls::offer(const Offer& choices, bool can_run) {
    const QSignalBlocker quiet(this);
    refill(kernel_, choices.kernels);
    for (QCheckBox* box : modes_) box->setEnabled(choices.modes.contains(box->objectName()));
    refill(download_mode_, choices.download_modes);
    download_mode_->setEnabled(choices.download_modes.size() > 1);
    for (QComboBox* box : {from_, to_}) {
        box->setEditable(can_run);
        box->setInsertPolicy(QComboBox::NoInsert);
        if (can_run) box->setCompleter(nullptr);
        box->clear();
        box->addItems(choices.sizes);
    }
    to_->setCurrentIndex(to_->count() - 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{every_kernel_, run_, cancel_})
        widget->setVisible(can_run);
}

void LabControls::drop_kernel_pickers() {
    has_kernel_pickers_ = false;
    for (QLabel* heading : findChildren<QLabel*>()) {
        if (heading->buddy() == kernel_ || heading->buddy() == download_mode_) heading->hide();
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{
             kernel_, summary_, download_mode_, modes_.at(static_cast<std::size_t>(lab::Mode::overlapped))})
        widget->hide();
}

void LabControls::pick(const std::vector<lab::Mode>& modes, const std::vector<Bytes>& sizes) {
    for (const auto& mode : lab::all_modes())
        modes_.at(static_cast<std::size_t>(mode.mode))->setChecked(std::ranges::count(modes, mode.mode) > 0);
    if (sizes.empty()) return;
    const auto exactly = [](Bytes size) {
        return parse_size(format_bytes(size)) == size ? qt(format_bytes(size)) : QString::number(size.count);
    };
    from_->setCurrentText(exactly(sizes.front()));
    to_->setCurrentText(exactly(sizes.back()));
}

void LabControls::offer_everything(const QString& why_no_run) {
    Offer choices{.download_modes = {same_mode}, .sizes = labels_of(lab::size_range(1_KiB, 4_GiB))};
    for (const auto& kernel : kernels::catalog()) choices.kernels.append(qt(kernel.name));
    for (const auto& mode : lab::all_modes()) {
        choices.modes.insert(qt(mode.name));
        choices.download_modes.append(qt(mode.name));
    }
    stored_sizes_.clear();
    const bool keeps_sizes = from_->isEditable();
    const std::array typed{from_->currentText(), to_->currentText()};
    offer(choices, true);
    const QSignalBlocker quiet(this);
    const QStringList usual = labels_of(lab::default_plan().sizes);
    from_->setCurrentIndex(from_->findText(usual.front()));
    to_->setCurrentIndex(to_->findText(usual.back()));
    if (keeps_sizes) from_->setCurrentText(typed[0]), to_->setCurrentText(typed[1]);
    set_or_hide(why_no_run_, why_no_run);
    every_kernel_->setVisible(has_kernel_pickers_);
    for (QPushButton* button : {run_, cancel_}) button->setVisible(why_no_run.isEmpty());
}

void LabControls::offer_only(const lab::Run& run, const QString& why_no_run) {
    Offer choices;
    stored_sizes_.clear();
    for (const auto& point : run.points) {
        const lab::Case& asked = point.asked;
        choices.kernels.append(qt(asked.kernel));
        choices.modes.insert(qt(lab::name(asked.mode)));
        choices.download_modes.append(asked.download_mode ? qt(lab::name(*asked.download_mode)) : same_mode);
        if (std::ranges::count(stored_sizes_, asked.size) == 0) stored_sizes_.push_back(asked.size);
    }
    choices.kernels.removeDuplicates();
    choices.download_modes.removeDuplicates();
    std::ranges::sort(stored_sizes_);
    choices.sizes = labels_of(stored_sizes_);
    offer(choices, false);
    set_or_hide(why_no_run_, why_no_run);
}

lab::Plan LabControls::picked() const {
    lab::Plan plan{.kernels = {kernel_->currentText().toStdString()}};
    for (const QCheckBox* box : modes_) {
        if (box->isChecked()) plan.modes.push_back(lab::parse_mode(box->objectName().toStdString()));
    }
    if (download_mode_->count() > 0 && download_mode_->currentText() != same_mode) {
        plan.download_mode = lab::parse_mode(download_mode_->currentText().toStdString());
    }
    if (from_->isEditable()) {
        plan.sizes = lab::size_range(parse_size(from_->currentText().toStdString()),
                                     parse_size(to_->currentText().toStdString()));
    } else if (!stored_sizes_.empty()) {
        const auto [first, last] = std::minmax({from_->currentIndex(), to_->currentIndex()});
        plan.sizes.assign(stored_sizes_.begin() + first, stored_sizes_.begin() + last + 1);
    }
    return plan;
}

void LabControls::show_running(bool running) {
    source_->setEnabled(!running);
    run_->setEnabled(!running);
    cancel_->setEnabled(running);
    progress_->setVisible(running);
}

void LabControls::show_progress(std::size_t done, std::size_t planned) {
    progress_->setRange(0, static_cast<int>(planned));
    progress_->setValue(static_cast<int>(done));
}

}  // namespace pinscope::gui
