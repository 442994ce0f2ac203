#include "app/gui/record/record_page.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <QDir>
#include <QFormLayout>
#include <QRegularExpression>
#include <csignal>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/record/try_dialog.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

using namespace std::chrono_literals;

constexpr const char* invitation =
    "Trace any CUDA program, unchanged: each transfer with its kind, its cost and your line.";
constexpr qsizetype most_output_at_once = qsizetype{64} * 1024;

QString describe_totals(const record::LiveTotals& totals, bool waits_for_capture, bool is_light) {
    if (totals.processes == 0) return "The program has not started CUDA.";
    if (waits_for_capture && !totals.has_stretch)
        return "The program uses CUDA, and the capture has not begun.";
    std::vector<std::string> parts;
    for (const auto& [kind, copies] : totals.copies) {
        const std::string noun = kind == trace::HostKind::none ? "device" : std::string(trace::name(kind));
        parts.push_back(counted(copies.count, noun + " copy", noun + " copies") + " (" +
                        format_bytes(copies.bytes) + ")");
    }
    if (!is_light) parts.push_back(counted(totals.kernels, "kernel", "kernels"));
    if (parts.empty()) parts.emplace_back("No copies so far");
    if (totals.lost_records > 0)
        parts.insert(parts.begin(), counted(totals.lost_records, "lost record", "lost records"));
    return qt(join_as_prose(parts) + '.');
}

/// Takes what is waiting, and keeps the end of a flood.
void drain(const File& pipe, QByteArray& output) {
    std::array<char, most_output_at_once> part{};
    for (int round = 0; round < 64; ++round) {
        const ssize_t size = read(pipe.descriptor(), part.data(), part.size());
        if (size <= 0) break;
        output = output.append(part.data(), size).right(most_output_at_once);
    }
}

}  // namespace

RecordPage::RecordPage(MachineChoice& machine)
    : fields_(machine), totals_(headline_label("totals", 1.2)), notes_(notice_label("notes")) {
    const std::initializer_list<std::pair<QWidget*, const char*>> names{
        {try_, "try-it"},      {file_, "file"},   {deep_, "deep"},       {link_, "link"},
        {start_, "start"},     {stop_, "stop"},   {output_, "output"},   {light_, "light"},
        {capture_, "capture"}, {range_, "range"}, {stretch_, "stretch"}, {guard_, "guard"}};
    for (const auto& [widget, name] : names) widget->setObjectName(name);
    fields_.environment->setText("PYTHONUNBUFFERED=1");
    lay_out();
    follow_machine();
    connect(&machine, &MachineChoice::changed, this, &RecordPage::follow_machine);
    connect(start_, &QPushButton::clicked, this, &RecordPage::start);
    connect(fields_.command, &QLineEdit::returnPressed, this, &RecordPage::start);
    connect(try_, &QPushButton::clicked, this, [this] {
        TryDialog::offer(this, fields_.command->text(), fields_.folder->text(), fields_.environment->text());
    });
    connect(stop_, &QPushButton::clicked, this, &RecordPage::stop);
    connect(light_, &QCheckBox::toggled, this, &RecordPage::show_choices);
    connect(capture_, &QComboBox::currentIndexChanged, this, &RecordPage::show_choices);
    connect(stretch_, &QPushButton::clicked, this, [this] {
        wants_stretch_ = !wants_stretch_;
        show_choices();
    });
    totals_->setText(invitation);
    show_running(false);
}

void RecordPage::follow_machine() {
    fields_.recall();
    file_->setPlaceholderText(
        "A new file in " +
        (fields_.machine->target().is_local() ? "that folder" : QDir::currentPath() + " on this machine") +
        ", named after the program");
}

void RecordPage::lay_out() {
    // In the order of CaptureTrigger::Kind.
    capture_->addItems({"The whole run", "From cudaProfilerStart to cudaProfilerStop", "Inside an NVTX range",
                        "When I say, for a server"});
    range_->setPlaceholderText("The range's name");
    range_->setAccessibleName("The range's name");
    auto* when = new QHBoxLayout;
    when->addWidget(capture_);
    when->addWidget(range_, 1);
    when->addStretch();
    auto* capture_label = new QLabel("Ca&pture");
    capture_label->setBuddy(capture_);

    auto* form = new QFormLayout(form_);
    form->setContentsMargins(0, 6, 0, 0);
    fields_.add_to(*form);
    form->addRow("Save &as", file_);
    form->addRow(capture_label, when);
    form->addRow("", light_);
    form->addRow("", deep_);
    form->addRow("", guard_);
    form->addRow("", link_);

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(start_);
    buttons->addWidget(stop_);
    buttons->addWidget(stretch_);
    buttons->addStretch();
    buttons->addWidget(try_);
    output_->setAccessibleName("the program's output");
    output_->setReadOnly(true);
    output_->setFont(fixed_font(font()));
    output_->setMaximumBlockCount(5000);
    output_->setPlaceholderText("The program's output");
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(totals_);
    layout->addWidget(form_);
    layout->addLayout(buttons);
    layout->addWidget(notes_);
    layout->addWidget(output_, 1);
}

trace::CaptureTrigger::Kind RecordPage::chosen_capture() const {
    return static_cast<trace::CaptureTrigger::Kind>(capture_->currentIndex());
}

record::Options RecordPage::options() const {
    const bool is_light = light_->isChecked();
    record::Options asked{.deep = deep_->isChecked() && !is_light,
                          .light = is_light,
                          .link = link_->isChecked() && !is_light,
                          .guards_reads = guard_->isChecked() && !is_light,
                          .capture = {chosen_capture(), range_->text().toStdString()}};
    if (asked.capture.kind == trace::CaptureTrigger::Kind::range && asked.capture.range.empty())
        throw InputError("type the name of the NVTX range to capture");
    asked.command = fields_.read();
    if (!file_->text().isEmpty()) asked.output = native_path(file_->text());
    return asked;
}

void RecordPage::start() {
    told_.clear();
    try {
        job_.start([this, target = fields_.machine->target(),
                    asked = options()](const std::stop_token& closing) { run(target, asked, closing); },
                   [this](const QString& problem) {
                       if (!problem.isEmpty()) {
                           told_.append("Cannot record: " + problem + '.');
                           totals_->setText(invitation);
                       }
                       show_running(false);
                   });
    } catch (const InputError& error) {
        told_.append(QString("Cannot record: ") + error.what() + '.');
        return show_running(false);
    }
    fields_.remember();
    if (const auto& target = fields_.machine->target(); !target.is_local())
        totals_->setText(qt("Connecting to " + target.host + "…"));
    output_->clear();
    show_running(true);
}

void RecordPage::stop() {
    ++stops_asked_;
    stop_->setText("&Kill");
}

// On the job's thread.
void RecordPage::run(const remote::Target& target, record::Options asked, const std::stop_token& closing) {
    using Clock = std::chrono::steady_clock;
    const Pipe pipe = Pipe::open();
    fcntl(pipe.reader.descriptor(), F_SETFL, O_NONBLOCK);
    const File no_input = File::open("/dev/null");
    asked.command.descriptors = {{STDIN_FILENO, no_input.descriptor()},
                                 {STDOUT_FILENO, pipe.writer.descriptor()},
                                 {STDERR_FILENO, pipe.writer.descriptor()}};

    const bool waits_for_capture = asked.capture.kind != trace::CaptureTrigger::Kind::none;
    const bool is_light = asked.light;
    QByteArray output;
    int stops_sent = 0;
    bool is_in_stretch = false;
    Clock::time_point shown;
    Clock::time_point last_open = Clock::now();
    const auto show = [&](const record::Recorder& session) {
        drain(pipe.reader, output);
        job_.post([this, totals = describe_totals(session.totals(), waits_for_capture, is_light),
                   text = std::exchange(output, {})] { show_progress(totals, text); });
        shown = Clock::now();
    };
    const auto tick = [&](record::Recorder& session) {
        if (!closing.stop_requested()) last_open = Clock::now();
        if (wants_stretch_ != is_in_stretch) session.set_capturing(is_in_stretch = !is_in_stretch);
        const int for_closing = Clock::now() > last_open + 2s ? 2 : 1;
        // First as Ctrl-C would, so that the program can tidy up.
        for (const int wanted = closing.stop_requested() ? for_closing : stops_asked_.load();
             stops_sent < wanted; ++stops_sent)
            session.send(stops_sent == 0 ? SIGINT : SIGKILL);
        Clock::now() > shown + 100ms ? show(session) : drain(pipe.reader, output);
        return stops_sent == 0;
    };
    const auto tell = [this](const std::string& text) {
        job_.post([this, text] { show_notes(notes_, told_ << qt(printable(text))); });
    };

    // A login's banner and a queue's remarks go with the program's output.
    const auto log = [this](const std::string& text) {
        job_.post([this, text] { show_progress(totals_->text(), QByteArray::fromStdString(text + '\n')); });
    };

    const auto session = remote::start_recording(
        target, {.tell = log, .should_cancel = [&] { return closing.stop_requested() || stops_asked_ > 0; }},
        std::move(asked), {.tell = tell, .tick = tick});
    session->record();
    try {
        tell("The program " + session->wait().describe() + '.');
    } catch (const Error& error) {
        tell(std::string("How the program ended is not known, since ") + error.what() + '.');
    }
    show(*session);
    QStringList files;
    for (const auto& path : session->files()) files.append(qt_path(path));
    if (!files.isEmpty()) job_.post([this, files] { emit open_requested(files); });
}

void RecordPage::show_progress(const QString& totals, const QByteArray& output) {
    static const QRegularExpression terminal_codes(R"(\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f])");
    totals_->setText(totals);
    if (output.isEmpty()) return;
    output_->moveCursor(QTextCursor::End);
    output_->insertPlainText(QString(decoder_(output)).remove(terminal_codes));
    output_->ensureCursorVisible();
}

void RecordPage::show_choices() {
    for (QCheckBox* fuller : {deep_, guard_, link_}) fuller->setEnabled(!light_->isChecked());
    range_->setVisible(chosen_capture() == trace::CaptureTrigger::Kind::range);
    stretch_->setVisible(chosen_capture() == trace::CaptureTrigger::Kind::signal);
    stretch_->setText(wants_stretch_ ? "Pause cap&turing" : "Start cap&turing");
}

void RecordPage::show_running(bool running) {
    if (!running) {
        stops_asked_ = 0;
        wants_stretch_ = false;
    }
    stretch_->setEnabled(running);
    show_choices();
    form_->setEnabled(!running);
    start_->setEnabled(!running);
    try_->setEnabled(!running);
    stop_->setEnabled(running);
    stop_->setText("&Stop");
    show_notes(notes_, told_);
    emit changed();
}

}  // namespace pinscope::gui
