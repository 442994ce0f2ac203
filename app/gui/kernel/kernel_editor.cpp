#include "app/gui/kernel/kernel_editor.hpp"

#include <QFileDialog>
#include <QFormLayout>
#include <QSettings>
#include <QShortcut>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/kernel/argument_table.hpp"
#include "app/gui/kernel/compiler_output.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/lab/user_kernel/guess.hpp"
#include "core/lab/user_kernel/signature.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "core/remote/jobs.hpp"

namespace pinscope::gui {
namespace {

constexpr const char* first_kernel = R"(__global__ void scale(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}
)";

/// Stands in the editor for a cubin or a fatbin.
QString binary_notice(const lab::OwnKernel& kernel) {
    return qt("// " + kernel.name + " is compiled code. Press Compile to list its kernels.\n");
}

QStringList kernel_names(const std::string& source) {
    QStringList names;
    for (const auto& signature : own::signatures_in(source)) names.append(qt(signature.name));
    return names;
}

own::Setup remembered_setup() {
    own::Setup setup{.kernel = {.code = first_kernel, .entry = "scale"}};
    const QSettings settings;
    const auto recall = [&](const char* key, std::string& value) {
        value = settings.value(QString("kernel/") + key, qt(value)).toString().toStdString();
    };
    for (const auto& [key, value] : {std::pair("name", &setup.kernel.name),
                                     {"code", &setup.kernel.code},
                                     {"folder", &setup.kernel.folder},
                                     {"entry", &setup.kernel.entry},
                                     {"grid", &setup.kernel.grid},
                                     {"block", &setup.kernel.block}})
        recall(key, *value);
    try {
        for (const QString& text :
             settings.value("kernel/arguments", QStringList{"in:float", "out:float", "count:int32"})
                 .toStringList())
            setup.kernel.arguments.push_back(lab::Argument::parse(text.toStdString()));
    } catch (const InputError&) {
        setup.kernel.arguments.clear();
    }
    return setup;
}

}  // namespace

/// Joins the form to the code's undo step, so that Undo brings the whole earlier kernel back.
class KernelEditor::LoadStep : public QAbstractUndoItem {
public:
    explicit LoadStep(KernelEditor& editor) : editor_(&editor), other_(editor.form()) {}

    void undo() override { editor_->set_form(std::exchange(other_, editor_->form())); }
    void redo() override { undo(); }

private:
    KernelEditor* editor_;
    Form other_;
};

KernelEditor::KernelEditor(const MachineChoice& machine)
    : machine_(&machine), arguments_(new ArgumentTable), output_(new CompilerOutput(*code_)) {
    setFocusProxy(code_);
    code_->setTabChangesFocus(false);
    code_->setAccessibleDescription("Ctrl+Tab leaves the editor.");

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(buttons());
    QWidget* upper = remembered_splitter("kernel-across", Qt::Horizontal, {code_, call_form()}, {50, 50});
    layout->addWidget(remembered_splitter("kernel-down", Qt::Vertical, {upper, output_}, {68, 32}), 1);

    connect(code_, &QPlainTextEdit::textChanged, this,
            [this] { list_entries(kernel_names(code_->toPlainText().toStdString())); });
    connect(code_, &QPlainTextEdit::textChanged, this, &KernelEditor::changed);
    connect(entry_, &QComboBox::currentTextChanged, this, &KernelEditor::changed);
    connect(arguments_, &ArgumentTable::changed, this, &KernelEditor::changed);
    for (QLineEdit* field : {grid_, block_, shared_memory_})
        connect(field, &QLineEdit::textChanged, this, &KernelEditor::changed);
    connect(this, &KernelEditor::changed, this, &KernelEditor::check_call);
    load(remembered_setup());
    code_->document()->clearUndoRedoStacks();
}

KernelEditor::~KernelEditor() {
    remember();
    disconnect(this);
    code_->disconnect(this);
}

QLayout* KernelEditor::buttons() {
    auto* start = start_from_;
    start->setObjectName("start-from");
    start->setAccessibleName("start from a built-in kernel");
    start->addItem("Start from a built-in kernel…");
    for (const auto& kernel : kernels::catalog()) start->addItem(qt(kernel.name));
    auto* open_button = new QPushButton("&Open Code or Set-up…");
    auto* save = new QPushButton("Save Set-&up…");
    save->setObjectName("save-setup");
    compile_->setObjectName("compile");
    connect(start, &QComboBox::activated, this, &KernelEditor::start_from);
    new QShortcut(QKeySequence::Undo, start, code_, &QPlainTextEdit::undo, Qt::WidgetShortcut);
    connect(open_button, &QPushButton::clicked, this, &KernelEditor::ask_to_open);
    connect(save, &QPushButton::clicked, this, &KernelEditor::save_clicked);
    connect(compile_, &QPushButton::clicked, this, &KernelEditor::compile);
    auto* row = new QHBoxLayout;
    for (QWidget* widget : std::initializer_list<QWidget*>{start, open_button, save, compile_})
        row->addWidget(widget);
    row->addStretch();
    return row;
}

QWidget* KernelEditor::call_form() {
    entry_->setObjectName("entry");
    entry_->setEditable(true);
    entry_->setInsertPolicy(QComboBox::NoInsert);
    entry_->setCompleter(nullptr);
    grid_->setToolTip("Blocks: auto for a thread to each element, or amounts such as n/256 or 10,10.");
    auto* holder = new QWidget;
    auto* rows = new QFormLayout(holder);
    rows->setContentsMargins(4, 0, 0, 0);
    rows->addRow("&Entry point", entry_);
    rows->addRow("&Grid", grid_);
    rows->addRow("&Block", block_);
    rows->addRow("S&hared memory", shared_memory_);
    rows->addRow("&Time limit of a pass", time_limit_);
    time_limit_->setObjectName("time-limit");
    grid_->setObjectName("grid");

    auto* row = new QHBoxLayout;
    row->addWidget(caption_label("Arguments"), 1);
    const auto add_button = [&](const char* title, const char* name, const std::function<void()>& action) {
        auto* button = new QPushButton(title);
        button->setObjectName(name);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    add_button("Guess from the Source", "guess", [this] { guess_arguments(); });
    add_button("Add", "add-argument", [this] { arguments_->add_argument({}); });
    add_button("Remove", "remove-argument", [this] { arguments_->remove_argument(); });
    rows->addRow(row);
    rows->addRow(arguments_);
    return holder;
}

KernelEditor::Form KernelEditor::form() const {
    return {
        loaded_,
        {entry_->currentText(), grid_->text(), block_->text(), shared_memory_->text(), time_limit_->text()},
        arguments_->cells()};
}

void KernelEditor::set_form(const Form& form) {
    loaded_ = form.loaded;
    start_from_->setCurrentIndex(0);
    entry_->setCurrentText(form.fields[0]);
    qsizetype next = 1;
    for (QLineEdit* field : {grid_, block_, shared_memory_, time_limit_}) field->setText(form.fields[next++]);
    arguments_->set_cells(form.arguments);
}

QStringList KernelEditor::fingerprint() const {
    const Form now = form();
    QStringList texts = QStringList{code_->toPlainText()} + now.fields.first(now.fields.size() - 1);
    for (const QStringList& row : now.arguments) texts += row;
    return texts;
}

void KernelEditor::load(const own::Setup& loaded) {
    const lab::OwnKernel& kernel = loaded.kernel;
    QTextCursor all(code_->document());
    all.select(QTextCursor::Document);
    all.beginEditBlock();
    code_->document()->appendUndoItem(new LoadStep(*this));  // The document owns it.
    loaded_ = loaded;
    all.insertText(own::is_text(kernel.code) ? qt(kernel.code) : binary_notice(kernel));
    all.endEditBlock();
    code_->go_to_line(1);
    entry_->setCurrentText(kernel.entry.empty() ? kernel_names(kernel.code).value(0) : qt(kernel.entry));
    grid_->setText(qt(kernel.grid));
    block_->setText(qt(kernel.block));
    shared_memory_->setText(QString::number(kernel.shared_memory.count));
    time_limit_->setText(QString::number(as_double(kernel.time_limit) / 1e9) + 's');
    arguments_->set_arguments(kernel.arguments);
    show_messages({});
    show_facts({});
    compiled_code_.reset();
    check_call();
    if (kernel.arguments.empty()) guess_arguments();
    if (!loaded.modes.empty()) emit sweep_loaded(loaded.modes, loaded.sizes);
}

void KernelEditor::open(const std::filesystem::path& path) {
    const lab::OwnKernel kernel = own::from_file(path);
    load(trim(kernel.code).starts_with('{') ? own::load_setup(path)
                                            : own::Setup{.kernel = kernel, .source = path});
}

void KernelEditor::start_from(int choice) {
    try {
        if (choice > 0)
            load({.kernel =
                      own::from_built_in(kernels::catalog()[static_cast<std::size_t>(choice - 1)].name)});
    } catch (const Error& error) {
        show_messages(QString::fromUtf8(error.what()));
    }
}

void KernelEditor::ask_to_open() {
    const QString path = QFileDialog::getOpenFileName(
        this, "Open", {}, "Kernels and set-ups (*.cu *.ptx *.cubin *.fatbin *.json);;All files (*)");
    try {
        if (!path.isEmpty()) open(native_path(path));
    } catch (const Error& error) {
        show_messages(QString::fromUtf8(error.what()));
    }
}

lab::OwnKernel KernelEditor::code_alone() const {
    lab::OwnKernel kernel = loaded_.kernel;
    if (own::is_text(kernel.code) || code_->toPlainText() != binary_notice(kernel))
        kernel.code = code_->toPlainText().toStdString();
    kernel.entry = entry_->currentText().trimmed().toStdString();
    return kernel;
}

own::Setup KernelEditor::setup() const {
    own::Setup made = described();
    made.kernel.validate();
    return made;
}

own::Setup KernelEditor::described() const {
    own::Setup made{.kernel = code_alone()};
    lab::OwnKernel& kernel = made.kernel;
    if (kernel.code == loaded_.kernel.code) made.source = loaded_.source;
    kernel.grid = grid_->text().trimmed().toStdString();
    kernel.block = block_->text().toStdString();
    const std::string shared = shared_memory_->text().trimmed().toStdString();
    kernel.shared_memory = shared.empty() || shared == "0" ? 0_B : parse_size(shared);
    kernel.time_limit = parse_duration(time_limit_->text().toStdString());
    kernel.arguments = arguments_->arguments();
    return made;
}

void KernelEditor::remember() const {
    const lab::OwnKernel kernel = code_alone();
    if (!own::is_text(kernel.code)) return;
    QSettings settings;
    settings.beginGroup("kernel");
    for (const auto& [key, value] : {std::pair("name", qt(kernel.name)),
                                     {"code", qt(kernel.code)},
                                     {"folder", qt(kernel.folder)},
                                     {"entry", qt(kernel.entry)},
                                     {"grid", grid_->text()},
                                     {"block", block_->text()}})
        settings.setValue(key, value);
    QStringList arguments;
    try {
        for (const auto& argument : arguments_->arguments()) arguments.append(qt(argument.text()));
    } catch (const InputError&) {
        return;  // The last sound list stays.
    }
    settings.setValue("arguments", arguments);
}

void KernelEditor::list_entries(const QStringList& names) {
    if (names.isEmpty()) return;
    const QString current = entry_->currentText();
    entry_->clear();
    entry_->addItems(names);
    if (names.contains(current.section('<', 0, 0))) entry_->setCurrentText(current);
}

void KernelEditor::guess_arguments() {
    const lab::OwnKernel kernel = code_alone();
    const auto signatures = own::signatures_in(kernel.code);
    const auto chosen = std::ranges::find(signatures, kernel.entry, &own::Signature::name);
    const auto guessed =
        chosen != signatures.end() ? own::guess_arguments(*chosen, kernel.code) : std::nullopt;
    if (guessed) arguments_->set_arguments(*guessed);
    if (!guessed) return show_messages("The arguments cannot be guessed from this code: add a row for each.");
    const lab::OwnKernel call{.arguments = *guessed};
    const bool has_scalars =
        std::ranges::count(call.leaves(), lab::Argument::Role::scalar, &lab::Argument::role) > 0;
    show_messages(has_scalars ? "The source does not give the scalars' values, so each is 1 until you set it."
                              : "");
}

void KernelEditor::compile() {
    remember();
    compile_->setEnabled(false);
    const auto compiled = std::make_shared<sweep::Compilation>();
    const auto work = [compiled, kernel = code_alone(),
                       target = machine_->target()](const std::stop_token& stop) {
        *compiled =
            remote::compile(target, {.should_cancel = [&] { return stop.stop_requested(); }}, kernel, 0)
                .value_or(sweep::Compilation{});
    };
    compiling_.start(work, [this, compiled, code = code_->toPlainText()](const QString& problem) {
        compile_->setEnabled(true);
        QStringList names;
        for (const auto& facts : compiled->kernels) names.append(qt(facts.name));
        if (kernel_names(code_->toPlainText().toStdString()).isEmpty()) list_entries(names);
        show_facts(compiled->kernels);
        show_messages(problem.isEmpty() ? qt(compiled->log) : problem);
        compiled_code_ = code;
        check_call();
    });
}

void KernelEditor::check_call() {
    const bool is_out_of_date = compiled_code_ && *compiled_code_ != code_->toPlainText();
    output_->mark_out_of_date(is_out_of_date);
    QStringList faults;
    if (!is_out_of_date && !compiled_.empty()) {
        try {
            const lab::OwnKernel kernel = described().kernel;
            const auto facts =
                std::ranges::find_if(compiled_, [&](const auto& it) { return it.answers_to(kernel.entry); });
            if (facts == compiled_.end()) throw InputError("the code has no kernel '" + kernel.entry + "'");
            for (const auto& fault : own::faults_in_call(kernel, *facts)) faults.append(qt(fault));
        } catch (const InputError& error) {
            faults.append(QString("It cannot run: ") + error.what() + '.');
        }
    }
    output_->show_faults(faults);
}

void KernelEditor::show_messages(const QString& text) {
    output_->show_messages(text, loaded_.kernel.name);
}

void KernelEditor::show_facts(const std::vector<lab::KernelFacts>& kernels) {
    compiled_ = kernels;
    output_->show_facts(kernels);
}

void KernelEditor::show_run_of(const QStringList& fingerprint, const std::vector<lab::KernelFacts>& kernels) {
    show_facts(kernels);
    compiled_code_ = fingerprint.front();
    check_call();
}

}  // namespace pinscope::gui
