#pragma once

#include <QComboBox>
#include <QPushButton>
#include <filesystem>

#include "core/analysis/lab_analysis.hpp"

namespace pinscope::gui {

/// Chooses the run that the one on show is laid over: one that was kept, the bundled sweep, or a file's.
class BaselinePicker : public QWidget {
    Q_OBJECT

public:
    BaselinePicker();

    /// For kernels of the user's, which are kept apart and are not in the bundled sweep.
    void use_own_kernels();
    /// It outlasts the window, in place of the one that was kept before.
    void keep(const lab::Run& run);
    void allow_keeping(bool is_allowed) { keep_->setEnabled(is_allowed); }

    /// Null for none.
    [[nodiscard]] const analysis::LabAnalysis* chosen() const { return chosen_ ? &*chosen_ : nullptr; }

signals:
    void changed();
    void keep_clicked();

private:
    enum Entry : std::uint8_t { none, kept, bundled, file };

    [[nodiscard]] std::filesystem::path kept_path() const;
    void list_entries();
    void choose(Entry entry, const std::filesystem::path& path = {});
    void ask_for_file();

    QComboBox* entries_ = new QComboBox;
    QPushButton* keep_ = new QPushButton("Keep This Run");
    bool has_own_kernels_ = false;
    std::filesystem::path file_;
    std::optional<analysis::LabAnalysis> chosen_;
};

}  // namespace pinscope::gui
