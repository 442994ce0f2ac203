#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTimer>

#include "app/gui/common/page.hpp"

namespace pinscope::gui {

class OutlineView;

/// Asks what a report is to hold, and where it goes, beside a preview.
class ExportDialog : public QDialog {
public:
    /// There is at least one report. It starts from the choices that were last made for it.
    ExportDialog(std::vector<Page::Report> reports, const report::Tailoring& earlier, QWidget* parent);

    [[nodiscard]] QString path() const;
    [[nodiscard]] report::Tailoring tailoring() const;
    /// For any thread, also after the dialog has gone.
    [[nodiscard]] std::function<std::string()> renderer() const;

    void accept() override;

private:
    QWidget* choices();
    void browse();
    void follow_format();
    void follow_name();
    void refresh();
    [[nodiscard]] const Page::Report& report() const {
        return reports_.at(static_cast<std::size_t>(scope_->currentIndex()));
    }
    [[nodiscard]] const report::Format& format() const;
    /// Empty if the report can be written.
    [[nodiscard]] QString objection() const;

    std::vector<Page::Report> reports_;
    QComboBox* scope_ = new QComboBox;
    QComboBox* format_ = new QComboBox;
    QLineEdit* title_ = new QLineEdit;
    QPlainTextEdit* note_ = new QPlainTextEdit;
    std::map<report::Section, QCheckBox*> sections_;
    QLineEdit* file_ = new QLineEdit;
    QLabel* problem_;
    OutlineView* preview_;
    QTimer refresh_soon_;
};

}  // namespace pinscope::gui
