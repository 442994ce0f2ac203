#include "app/gui/lab/baseline_picker.hpp"

#include <QFileDialog>
#include <QGridLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/recorded.hpp"

namespace pinscope::gui {

BaselinePicker::BaselinePicker() {
    entries_->setObjectName("baseline");
    entries_->setAccessibleName("baseline");
    entries_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    keep_->setObjectName("keep-baseline");
    keep_->setToolTip("Makes the run on show the baseline, also for the next time that pinscope starts.");
    auto* open = new QPushButton("Open…");
    open->setObjectName("open-baseline");
    open->setAccessibleName("open a baseline");
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addWidget(entries_, 0, 0, 1, 2);
    layout->addWidget(keep_, 1, 0);
    layout->addWidget(open, 1, 1);
    setFocusProxy(entries_);
    list_entries();
    connect(entries_, &QComboBox::activated, this,
            [this] { choose(static_cast<Entry>(entries_->currentData().toInt()), file_); });
    connect(keep_, &QPushButton::clicked, this, &BaselinePicker::keep_clicked);
    connect(open, &QPushButton::clicked, this, &BaselinePicker::ask_for_file);
}

void BaselinePicker::use_own_kernels() {
    has_own_kernels_ = true;
    list_entries();
}

std::filesystem::path BaselinePicker::kept_path() const {
    return user_folder("XDG_DATA_HOME", ".local/share") /
           (has_own_kernels_ ? "kernel-baseline.pinscope" : "baseline.pinscope");
}

void BaselinePicker::list_entries() {
    entries_->clear();
    entries_->addItem("None", none);
    if (QFile::exists(qt_path(kept_path()))) entries_->addItem("The run that was kept", kept);
    if (!has_own_kernels_) entries_->addItem("The recorded sweep", bundled);
    if (!file_.empty()) entries_->addItem(qt_path(file_.filename()), file);
}

void BaselinePicker::choose(Entry entry, const std::filesystem::path& path) {
    chosen_.reset();
    try {
        if (entry == bundled) chosen_ = analysis::analyse(sweep::bundled_run());
        if (entry == kept || entry == file) {
            const auto runs = format::load({entry == kept ? kept_path() : path}).runs;
            if (runs.empty())
                throw InputError(path.string() + " holds no lab run, and so cannot be a baseline");
            chosen_ = analysis::analyse(runs.front());
        }
        if (entry == file) file_ = path;
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
    list_entries();
    entries_->setCurrentIndex(entries_->findData(chosen_ ? entry : none));
    emit changed();
}

void BaselinePicker::keep(const lab::Run& run) {
    try {
        std::error_code problem;
        std::filesystem::create_directories(kept_path().parent_path(), problem);
        replace_file(kept_path(), format::serialise(run));
        choose(kept);
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
}

void BaselinePicker::ask_for_file() {
    const QString path =
        QFileDialog::getOpenFileName(this, "Open a Baseline", {}, "Lab runs (*.pinscope);;All files (*)");
    if (!path.isEmpty()) choose(file, native_path(path));
}

}  // namespace pinscope::gui
