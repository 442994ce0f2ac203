#include "app/gui/lab/lab_controls.hpp"

#include <QScrollArea>
#include <QVBoxLayout>

#include "app/gui/common/machine_picker.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/lab/baseline_picker.hpp"
#include "app/gui/lab/mode_picker.hpp"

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

QLabel* heading_for(const QString& text, QWidget* buddy) {
    QLabel* heading = caption_label(text);
    heading->setTextInteractionFlags(Qt::NoTextInteraction);
    heading->setContentsMargins(0, 5, 0, 0);
    heading->setBuddy(buddy);
    return heading;
}

}  // namespace

LabControls::LabControls()
    : summary_(quiet_label("summary")),
      modes_(new ModePicker),
      baseline_(new BaselinePicker),
      why_no_run_(plain_label("why-no-run")) {
    const std::initializer_list<std::tuple<QWidget*, const char*, const char*>> names{
        {source_, "device", "device"},
        {kernel_, "kernel", "kernel"},
        {download_mode_, "download-mode", "download mode"},
        {from_, "from", "smallest size"},
        {to_, "to", "largest size"},
        {every_kernel_, "every-kernel", ""},
        {run_, "run", ""},
        {cancel_, "cancel", ""},
        {progress_, "progress", "progress"}};
    for (const auto& [widget, name, spoken] : names) {
        widget->setObjectName(name);
        widget->setAccessibleName(spoken);
    }
    setFixedWidth(fontMetrics().averageCharWidth() * 36);

    // Run stays in view, however many modes are shown.
    auto* scroller = new QScrollArea;
    scroller->setObjectName("pickers");
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidget(pickers());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 2, 0);
    layout->setSpacing(4);
    layout->addWidget(scroller, 1);
    layout->addWidget(every_kernel_);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run_);
    buttons->addWidget(cancel_);
    layout->addLayout(buttons);
    layout->addWidget(progress_);
    layout->addWidget(why_no_run_);
    progress_->setFormat("%v of %m points");

    connect(modes_, &ModePicker::changed, this, &LabControls::picks_changed);
    connect(baseline_, &BaselinePicker::changed, this, &LabControls::picks_changed);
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

QWidget* LabControls::pickers() {
    auto* holder = new QWidget;
    auto* layout = picker_column_ = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 4, 0);
    layout->setSpacing(3);
    kernel_->setMaxVisibleItems(20);
    kernel_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    summary_->setAlignment(Qt::AlignTop);
    summary_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    modes_->add_to_more(heading_for("Do&wnload mode", download_mode_));
    modes_->add_to_more(download_mode_);
    for (QWidget* widget : std::initializer_list<QWidget*>{
             heading_for("&Device", source_), source_, heading_for("&Kernel", kernel_), kernel_, summary_,
             heading_for("&Modes", modes_->first()), modes_, heading_for("&Sizes", from_)})
        layout->addWidget(widget);
    auto* sizes = new QHBoxLayout;
    sizes->addWidget(from_, 1);
    sizes->addWidget(new QLabel("to"));
    sizes->addWidget(to_, 1);
    layout->addLayout(sizes);
    layout->addWidget(heading_for("Base&line", baseline_));
    layout->addWidget(baseline_);
    layout->addStretch();
    return holder;
}

void LabControls::offer_machines(MachineChoice& choice) {
    machines_ = new MachinePicker(choice);
    picker_column_->insertWidget(1, machines_);
    auto* heading = qobject_cast<QLabel*>(picker_column_->itemAt(0)->widget());
    heading->setText("Machine and &device");
    setTabOrder(source_, machines_);
    setTabOrder(machines_, source_);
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
    modes_->offer(choices.modes);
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
    for (QWidget* widget : std::initializer_list<QWidget*>{kernel_, summary_, download_mode_}) widget->hide();
    baseline_->use_own_kernels();
}

void LabControls::pick_kernel(const std::string& kernel) {
    kernel_->setCurrentText(qt(kernel));
}

void LabControls::pick(const std::vector<lab::Mode>& modes, const std::vector<Bytes>& sizes) {
    modes_->tick(modes);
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
        choices.modes.insert(mode.mode);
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
    every_kernel_->setVisible(has_kernel_pickers_ && why_no_run.isEmpty());
    for (QPushButton* button : {run_, cancel_}) button->setVisible(why_no_run.isEmpty());
}

void LabControls::offer_only(const lab::Run& run, const QString& why_no_run) {
    Offer choices;
    stored_sizes_.clear();
    for (const auto& point : run.points) {
        const lab::Case& asked = point.asked;
        choices.kernels.append(qt(asked.kernel));
        choices.modes.insert(asked.mode);
        choices.download_modes.append(asked.download_mode ? qt(lab::name(*asked.download_mode)) : same_mode);
        if (std::ranges::count(stored_sizes_, asked.size) == 0) stored_sizes_.push_back(asked.size);
    }
    choices.kernels.removeDuplicates();
    choices.download_modes.removeDuplicates();
    std::ranges::sort(stored_sizes_);
    choices.sizes = labels_of(stored_sizes_);
    offer(choices, false);
    // A run of a few chosen modes shows them all; a wide one keeps the ticks.
    const auto is_offered = [&](lab::Mode mode) { return choices.modes.contains(mode); };
    const QSignalBlocker quiet(this);
    if (!run.points.empty() &&
        (choices.modes.size() <= 5 || std::ranges::none_of(modes_->ticked(), is_offered)))
        modes_->tick({choices.modes.begin(), choices.modes.end()});
    set_or_hide(why_no_run_, why_no_run);
}

lab::Plan LabControls::picked() const {
    lab::Plan plan{.kernels = {kernel_->currentText().toStdString()}, .modes = modes_->ticked()};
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
    if (machines_ != nullptr) machines_->setEnabled(!running);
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
