#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

#include "app/gui/common/code_view.hpp"
#include "app/gui/common/job.hpp"
#include "app/gui/common/machine_picker.hpp"
#include "core/lab/user_kernel/setup.hpp"

namespace pinscope::gui {

class ArgumentTable;
class CompilerOutput;

/// A user's kernel: its code, how it is called, and what the compiler says. Its text outlasts the window.
class KernelEditor : public QWidget {
    Q_OBJECT

public:
    explicit KernelEditor(const MachineChoice& machine);
    ~KernelEditor() override;

    /// Without modes and sizes. Throws InputError.
    [[nodiscard]] own::Setup setup() const;
    /// A kernel's file or a set-up. Throws InputError.
    void open(const std::filesystem::path& path);

    /// Lists a compiler's messages, and marks the lines that they name.
    void show_messages(const QString& text);
    /// What a run compiled, from the kernel as it was then.
    void show_run_of(const QStringList& fingerprint, const std::vector<lab::KernelFacts>& kernels);
    void remember() const;
    /// Differs whenever a run would.
    [[nodiscard]] QStringList fingerprint() const;

    [[nodiscard]] bool is_busy() const { return compiling_.is_running(); }

signals:
    void sweep_loaded(const std::vector<pinscope::lab::Mode>& modes,
                      const std::vector<pinscope::Bytes>& sizes);
    void save_clicked();
    void changed();

private:
    /// All but the code's text, which has its own undo.
    struct Form {
        own::Setup loaded;
        QStringList fields;
        QList<QStringList> arguments;
    };
    class LoadStep;

    [[nodiscard]] Form form() const;
    void set_form(const Form& form);
    [[nodiscard]] own::Setup described() const;
    void show_facts(const std::vector<lab::KernelFacts>& kernels);
    /// Holds the form against what was compiled, if that is still the code.
    void check_call();
    QLayout* buttons();
    QWidget* call_form();
    void load(const own::Setup& loaded);
    void start_from(int choice);
    void ask_to_open();
    void list_entries(const QStringList& names);
    void guess_arguments();
    void compile();
    [[nodiscard]] lab::OwnKernel code_alone() const;

    const MachineChoice* machine_;
    own::Setup loaded_;
    CodeView* code_ = new CodeView("editor");
    QComboBox* start_from_ = new QComboBox;
    QComboBox* entry_ = new QComboBox;
    QLineEdit* grid_ = new QLineEdit;
    QLineEdit* block_ = new QLineEdit;
    QLineEdit* shared_memory_ = new QLineEdit;
    QLineEdit* time_limit_ = new QLineEdit;
    ArgumentTable* arguments_;
    QPushButton* compile_ = new QPushButton("Com&pile");
    CompilerOutput* output_;
    std::optional<QString> compiled_code_;  ///< What the output is of.
    std::vector<lab::KernelFacts> compiled_;
    Job compiling_;
};

}  // namespace pinscope::gui
