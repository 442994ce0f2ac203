#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStringDecoder>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"
#include "app/gui/record/command_fields.hpp"
#include "core/remote/jobs.hpp"

namespace pinscope::gui {

/// Runs a program under the tracer, and opens its recording when it ends.
class RecordPage : public Page {
public:
    explicit RecordPage(MachineChoice& machine);

    [[nodiscard]] bool is_busy() const override { return job_.is_running(); }
    [[nodiscard]] QString closing_question() const override {
        return is_busy()
                   ? "A program is being recorded. Stop it, and close? What was recorded stays in its file."
                   : "";
    }

private:
    void lay_out();
    /// Throws InputError.
    [[nodiscard]] record::Options options() const;
    void start();
    void stop();
    void run(const remote::Target& target, record::Options asked, const std::stop_token& closing);
    void show_progress(const QString& totals, const QByteArray& output);
    void show_running(bool running);
    void show_choices();
    void follow_machine();
    [[nodiscard]] trace::CaptureTrigger::Kind chosen_capture() const;

    QWidget* form_ = new QWidget;
    CommandFields fields_;
    QLineEdit* file_ = new QLineEdit;
    QCheckBox* light_ = new QCheckBox("L&ight: only copies and waits, at almost no cost");
    QCheckBox* deep_ =
        new QCheckBox("Fingerprint host &data, to find duplicates, round trips and races (slower)");
    QCheckBox* guard_ =
        new QCheckBox("G&uard downloads, to catch the CPU reading one before a wait (for debugging)");
    QCheckBox* link_ =
        new QCheckBox("Measure the bytes on the &link, which shows mapped traffic (usually needs root)");
    QComboBox* capture_ = new QComboBox;
    QLineEdit* range_ = new QLineEdit;
    QPushButton* stretch_ = new QPushButton;
    QPushButton* start_ = new QPushButton("&Record");
    QPushButton* stop_ = new QPushButton;
    QPushButton* try_ = new QPushButton("Tr&y Boost…");
    QLabel* totals_;
    QLabel* notes_;
    QPlainTextEdit* output_ = new QPlainTextEdit;
    QStringDecoder decoder_{QStringDecoder::Utf8};
    QStringList told_;
    std::atomic<int> stops_asked_ = 0;
    std::atomic<bool> wants_stretch_ = false;
    Job job_;
};

}  // namespace pinscope::gui
