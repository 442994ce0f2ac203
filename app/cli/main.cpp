#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/inheritance.hpp"
#include "core/base/names.hpp"
#include "core/remote/agent/agent.hpp"

namespace pinscope::cli {
namespace {

void add_tailoring(CLI::App& command, TailoringOptions& options, bool has_sections = true) {
    command.add_option("--title", options.title, "The report's title")->type_name("TEXT");
    command.add_option("--note", options.note, "Your own words, under the title")->type_name("TEXT");
    if (has_sections)
        command
            .add_option("--sections", options.sections,
                        "Only these: summary, steps, findings, charts, tables, notes")
            ->join(',')
            ->type_name("LIST");
}

CLI::Option* add_target(CLI::App& command, remote::Target& target, std::string* folder = nullptr) {
    const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
        return command.add_option(name, value, help)->type_name(type)->group("On another machine");
    };
    // An unset variable in a script must not mean this machine.
    auto* host = add("--host", target.host, "DESTINATION",
                     "Run there, through ssh: a host of ~/.ssh/config, or user@host")
                     ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
    add("--via", target.via, "COMMAND", "Put this in front there, such as 'srun -G1'")->needs(host);
    if (folder != nullptr)
        add("--folder", *folder, "DIR",
            "Run in this folder there; by default one like the current one, or the home")
            ->needs(host);
    return host;
}

void add_own_kernel(CLI::App& lab, OwnKernelOptions& options) {
    const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
        return lab.add_option(name, value, help)
            ->type_name(type)
            ->group("Your own kernel")
            ->excludes("--kernel", "--recorded", "--download-mode");
    };
    add("--source", options.source, "FILE",
        "A .cu, PTX, cubin or fatbin, or a built-in kernel to start from");
    add("--setup", options.setup, "FILE", "A saved set-up; other options change it")->excludes("--source");
    const std::array details{
        add("--entry", options.entry, "NAME", "The kernel, if there are several"),
        add("-a,--arg", options.arguments, "SPEC",
            "Each in turn: in:float, out:int[n/4]:mapped, inout:float@global, scalar:float=2.5, count:int, "
            "struct{in:float,count:int}")
            ->allow_extra_args(false),
        add("--grid", options.grid, "X,Y,Z",
            "Blocks, such as 100 or n/256; by default, enough for n threads"),
        add("--block", options.block, "X,Y,Z", "Threads in a block; by default 256"),
        add("--shared-memory", options.shared_memory, "SIZE", "Dynamic shared memory for a block"),
        add("--time-limit", options.time_limit, "TIME", "For one pass; by default 10s"),
        add("--save-setup", options.save_setup, "FILE", "Save all this, to run again with --setup"),
        lab.add_flag("--compile", options.only_compile,
                     "Only show registers, instructions and PTX; needs no GPU")
            ->group("Your own kernel")
            ->excludes("--output", "--format")};
    lab.parse_complete_callback([&options, details] {
        for (const CLI::Option* detail : details) {
            if (detail->count() > 0 && !options.source && !options.setup)
                throw InputError(detail->get_name() + " needs --source or --setup");
        }
    });
}

void add_lab(CLI::App& app, LabOptions& options, int& status) {
    auto* lab = app.add_subcommand("lab", "Measure kernels by allocation mode and size");
    const auto add_list = [&](const char* name, auto& list, std::string_view usual, const char* help) {
        return lab->add_option(name, list, help)
            ->default_str(std::string(usual))
            ->join(',')
            ->type_name("LIST");
    };
    add_list("-k,--kernel", options.kernels, lab::default_kernels, "Kernels, or all");
    add_list("-m,--mode", options.modes, lab::default_modes, "Allocation modes, or all");
    add_list("-s,--size", options.sizes, lab::default_sizes,
             "Sizes and ranges: 1M,64M or 4K..256M (steps of 4) or 1M..8M:2");
    lab->add_option("--download-mode", options.download_mode, "Another mode for the output")
        ->type_name("MODE");
    auto* device = lab->add_option("-d,--device", options.device, "The GPU's number")->capture_default_str();
    auto* no_trace =
        lab->add_flag("--no-trace", options.no_trace, "Only time, with no CUPTI and nothing observed");
    lab->add_flag("--recorded", options.recorded, "Pick from the bundled measurements; needs no GPU")
        ->excludes(device, no_trace, add_target(*lab, options.target));
    lab->add_flag("--list", options.list, "Describe the kernels and modes");
    lab->add_option("--format", options.format, "As for `report`")->capture_default_str();
    add_tailoring(*lab, options.tailoring);
    lab->add_option("-o,--output", options.output, "Save the run as a .pinscope file")->type_name("FILE");
    lab->add_flag("-f,--force", options.force, "Replace that file if it exists");
    add_own_kernel(*lab, options.own);
    lab->callback([&] { status = run_lab(options); });
}

/// `words` comes with all of the command line. CLI11 would read [a,b] as a list, so it only tells how many of
/// the last words are the program's.
void add_program(CLI::App& command, ProgramWords& words, const std::function<void()>& run) {
    const CLI::Option* program = command.add_option("program", "After --, the program and its arguments")
                                     ->type_name("WORD")
                                     ->expected(1, -1)
                                     ->allow_extra_args()
                                     ->take_all();
    command.positionals_at_end();
    command.callback([&command, &words, program, run] {
        const auto count = std::ranges::count(command.parse_order(), program);
        words.before_dashes.erase(words.before_dashes.begin(), words.before_dashes.end() - count);
        run();
    });
}

void add_boost_tuning(CLI::App& command, BoostTuning& tuning) {
    command
        .add_option("--min-size", tuning.min_size,
                    "Take over copies from this size; by default, the calibration's")
        ->type_name("SIZE");
    command
        .add_option("--max-locked", tuning.max_locked, "The most RAM that a process locks; by default 128M")
        ->type_name("SIZE");
    command
        .add_option("--threads", tuning.threads, "For one copy; by default, its share of the cores, up to 16")
        ->type_name("N");
}

void add_boost(CLI::App& app, BoostOptions& options, int& status) {
    auto* boost = app.add_subcommand("boost", "Run a program, unchanged, with faster pageable copies");
    add_boost_tuning(*boost, options.tuning);
    boost->add_flag("-q,--quiet", options.is_quiet, "Leave out the closing line");
    add_program(*boost, options.program, [&] { status = run_boost(options); });
}

void add_try(CLI::App& app, TryOptions& options, int& status) {
    auto* trial =
        app.add_subcommand("try", "Run a program plain and boosted, several times, and measure the gain");
    trial->add_option("--rounds", options.rounds, "Each runs it once in each way")
        ->type_name("N")
        ->capture_default_str();
    trial->add_flag("--no-predict", options.predicts_nothing,
                    "Leave out the recorded run, which predicts what an edit would save");
    add_boost_tuning(*trial, options.tuning);
    trial->add_option("--format", options.report.format,
                      "text, json, md, html or pdf; by default, what -o ends with, or text");
    trial->add_option("-o,--output", options.report.output, "Write the report here, not to standard output")
        ->type_name("FILE");
    add_tailoring(*trial, options.report.tailoring, false);
    add_target(*trial, options.target, &options.folder);
    add_program(*trial, options.program, [&] { status = run_try(options); });
}

void add_record(CLI::App& app, RecordOptions& options, int& status) {
    auto* record =
        app.add_subcommand("record", "Trace a program, unchanged: pinscope record -- python train.py");
    auto& session = options.session;
    record->add_option("-o,--output", session.output, "The file; %h, %r and %p stand for host, rank and pid")
        ->type_name("FILE");
    record->add_flag("-f,--force", session.may_replace, "Replace that file if it exists");
    record->add_flag("--deep", session.deep,
                     "Look at host data, to find duplicates, round trips, races and widened uploads");
    record->add_flag("--guard-reads", session.guards_reads,
                     "Debugging: catch the CPU reading a download's target before a wait");
    record->add_flag("--light", session.light, "Only copies and waits, at almost no cost");
    record->add_flag("--link", session.link, "Measure the bytes on PCIe, which shows mapped traffic");
    record
        ->add_option("--capture", options.capture,
                     "Record only between cudaProfilerStart and Stop (profiler-api), inside an NVTX range "
                     "(range=NAME), or from SIGUSR1 to SIGUSR2 (signal)")
        ->type_name("WHEN");
    record->add_option("--delay", options.delay, "Begin after this time, such as 30 or 2m")
        ->type_name("TIME");
    record->add_option("--duration", options.duration, "Stop recording after this time; the program runs on")
        ->type_name("TIME");
    record->add_flag("--private", session.is_private,
                     "Store no host name, no arguments and no absolute paths");
    record->add_flag_callback(
        "--no-kernel-arguments", [&] { session.reads_arguments = false; },
        "Do not look for host pointers in launches");
    record->add_flag_callback(
        "--no-calibrate", [&] { session.calibrates = false; },
        "Neither measure nor store this machine's curves");
    record->add_flag("-q,--quiet", options.is_quiet, "Print no summary; losses and failures are still told");
    add_target(*record, options.target, &options.folder);
    add_program(*record, options.program, [&] { status = run_record(options); });
}

void add_calibrate(CLI::App& app, int& device, int& status) {
    auto* calibrate =
        app.add_subcommand("calibrate", "Measure again the curves that price this machine's fixes");
    calibrate->add_option("-d,--device", device, "The GPU's number")->capture_default_str();
    calibrate->callback([&] { status = run_calibrate(device); });
}

void add_output(CLI::App& command, ReportOptions& options) {
    command.add_option(
        "--format", options.format,
        "text, json, csv, md, html, pdf, svg or perfetto; by default, what -o ends with, or text");
    command
        .add_option("-o,--output", options.output,
                    "Write here, not to standard output; in a folder, under a name that fits")
        ->type_name("FILE");
    add_tailoring(command, options.tailoring);
}

void add_part(CLI::App& command, PartOptions& options) {
    command.add_option("--steps", options.steps, "Only these steps, counted from 0 with both ends: 100..110")
        ->type_name("A..B");
    command
        .add_option("--range", options.range, "Only the time inside NVTX ranges or annotations of this name")
        ->type_name("NAME");
}

void add_report(CLI::App& app, ReportOptions& options, int& status) {
    auto* report = app.add_subcommand("report", "Print or export saved results, or another profiler's trace");
    report->add_option("files", options.files, "One file, or several to merge; - is standard input")
        ->required()
        ->type_name("FILE");
    add_part(*report, options.part);
    report->add_flag("--stacks", options.shows_stacks, "Print each finding's stack");
    report->add_flag("--all", options.shows_all, "Print every note, and every line that copies");
    report->add_flag("--brief", options.is_brief, "Only the answer, the findings and the data path")
        ->excludes("--all");
    add_output(*report, options);
    for (const auto& [name, picks] : {std::pair("-k,--kernel", &options.kernels),
                                      {"-m,--mode", &options.modes},
                                      {"-s,--size", &options.sizes}})
        report->add_option(name, *picks, "Only these of a lab run's points, as for `lab`")
            ->join(',')
            ->type_name("LIST");
    report->callback([&] { status = run_report(options); });

    auto* compare =
        app.add_subcommand("compare", "Show what changed between two recordings, or two lab runs");
    compare->add_option("files", options.files, "Before and after")
        ->required()
        ->expected(2)
        ->type_name("FILE");
    add_part(*compare, options.part);
    add_output(*compare, options);
    compare->callback([&] { status = run_compare(options); });
}

void add_lesson(CLI::App& app, LessonOptions& options, int& status) {
    auto* lesson = app.add_subcommand("lesson", "List the lessons, play one, or export it as a handout");
    auto* name =
        lesson->add_option("name", options.name, "A lesson's name, or its folder")->type_name("NAME");
    auto* live = lesson->add_flag("--live", options.live,
                                  "Fail, and do not play the recording, if it cannot run here");
    auto* pycuda = lesson->add_flag("--pycuda", options.pycuda, "Run the PyCUDA program, not the C++ one");
    auto* save =
        lesson->add_flag("--save-recording", options.save_recording, "Keep this run in the lesson's folder")
            ->needs(name);
    lesson->add_flag("--recorded", options.recorded, "Play its recording, even on a GPU")
        ->excludes(live, pycuda, save, add_target(*lesson, options.target));
    lesson
        ->add_option("--format", options.report.format,
                     "text, md, html, pdf or svg; by default, what -o ends with")
        ->needs(name);
    lesson->add_option("-o,--output", options.report.output, "Write a handout here")
        ->type_name("FILE")
        ->needs(name);
    add_tailoring(*lesson, options.report.tailoring, false);
    lesson->callback([&] { status = run_lesson(options); });
}

void add_check(CLI::App& app, CheckOptions& options, int& status) {
    auto* check = app.add_subcommand("check", "Exit with 1 if a recording has findings: for CI");
    check->add_option("files", options.files, "One file, or several to merge; - is standard input")
        ->required()
        ->type_name("FILE");
    check->add_option("--fail-on", options.fail_on, "Only these findings")
        ->type_name("ID,...")
        ->allow_extra_args(false);
    auto* baseline =
        check->add_option("--baseline", options.baseline, "Only findings that this recording does not have")
            ->type_name("FILE");
    check
        ->add_flag("--strict", options.is_strict,
                   "Fail on a chosen finding even where another explains its copies first")
        ->excludes(baseline);
    add_part(*check, options.part);
    check->add_flag("--stacks", options.shows_stacks, "Print each finding's stack");
    check->add_flag("--allow-incomplete", options.allows_incomplete,
                    "Pass even if data is missing, or a chosen check cannot run");
    check->callback([&] { status = run_check(options); });
}

void add_doctor(CLI::App& app, DoctorOptions& options, int& status) {
    auto* doctor =
        app.add_subcommand("doctor", "Check that this machine can measure, and say how to mend it");
    doctor->add_option("--format", options.format)
        ->check(CLI::IsMember({"text", "json"}))
        ->capture_default_str();
    add_target(*doctor, options.target);
    doctor->callback([&] { status = run_doctor(options); });
}

void add_python(CLI::App& app, PythonOptions& options, int& status) {
    auto* python = app.add_subcommand("python")->group("");
    python->add_option("job", options.job)
        ->required()
        ->check(CLI::IsMember({"block", "save", "check-ids", "find-gpu"}));
    python->add_option("--output", options.session.output);
    python->add_option("--for", options.ids);
    python->add_option("--cell", options.cells)->allow_extra_args(false);
    python->add_flag("--deep", options.session.deep);
    python->add_flag("--private", options.session.is_private);
    python->add_flag("--light", options.session.light);
    python->add_flag("!--no-calibrate", options.session.calibrates);
    python->callback([&] {
        options.program.before_dashes.clear();
        status = run_python(options);
    });
}

/// Leaves out what each option needs or excludes, which would bury the help. The errors say it.
struct ShortHelp : CLI::Formatter {
    std::string make_option_opts(const CLI::Option* option) const override {
        const std::string text = Formatter::make_option_opts(option);
        return text.substr(0, std::min(text.find(" Needs:"), text.find(" Excludes:")));
    }
};

/// CLI11 would only say that a command is required.
void reject_unknown_command(const CLI::App& app, std::string_view word) {
    if (word.starts_with('-')) return;
    std::vector<std::string> names;
    for (const auto* command : app.get_subcommands(nullptr)) {
        if (command->get_name() == word) return;
        if (!command->get_group().empty()) names.push_back(command->get_name());
    }
    throw InputError("unknown command '" + std::string(word) + "': choose from " + join(names, ", "));
}

int run(int count, char** arguments) {
    CLI::App app("pinscope: how data gets between host and GPU, what that costs, and how to fix it",
                 "pinscope");
    app.set_version_flag("--version", "pinscope " PINSCOPE_VERSION);
    app.require_subcommand(1);
    app.formatter(std::make_shared<ShortHelp>());
    int status = exit_status::done;
    LabOptions lab;
    RecordOptions record;
    BoostOptions boost;
    TryOptions trial;
    ReportOptions report;
    CheckOptions check;
    LessonOptions lesson;
    PythonOptions python;
    int device = 0;
    DoctorOptions doctor;
    // Setting up the other commands would count against a short program's gain.
    if (count > 1 && std::string_view(arguments[1]) == "boost") {
        add_boost(app, boost, status);
    } else {
        add_lab(app, lab, status);
        add_record(app, record, status);
        add_boost(app, boost, status);
        add_try(app, trial, status);
        add_report(app, report, status);
        add_check(app, check, status);
        add_lesson(app, lesson, status);
        add_calibrate(app, device, status);
        add_doctor(app, doctor, status);
        add_python(app, python, status);
        app.add_subcommand("agent")->group("")->callback(remote::serve);
    }

    if (count < 2) {
        std::cerr << app.help();
        return exit_status::bad_input;
    }
    if (std::string_view(arguments[1]) == "help") {
        if (count > 2) reject_unknown_command(app, arguments[2]);
        print(count > 2 ? app.get_subcommand(arguments[2])->help("pinscope") : app.help());
        return exit_status::done;
    }
    reject_unknown_command(app, arguments[1]);
    // What follows -- is the program's, word for word.
    const std::map<std::string_view, ProgramWords*> launchers{{"record", &record.program},
                                                              {"boost", &boost.program},
                                                              {"try", &trial.program},
                                                              {"python", &python.program}};
    if (const auto launcher = launchers.find(arguments[1]); launcher != launchers.end()) {
        char** dashes = std::find(arguments, arguments + count, std::string_view("--"));
        if (dashes != arguments + count) launcher->second->after_dashes.assign(dashes + 1, arguments + count);
        launcher->second->before_dashes.assign(arguments, dashes);
        count = static_cast<int>(dashes - arguments);
    }
    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        throw InputError(std::string(error.what()) + ". See --help.");
    }
    return status;
}

}  // namespace
}  // namespace pinscope::cli

int main(int count, char** arguments) {
    using namespace pinscope;
    settle_inheritance();
    try {
        return cli::run(count, arguments);
    } catch (const std::exception& error) {
        cli::say(error.what());
        return dynamic_cast<const GpuError*>(&error) != nullptr ? cli::exit_status::no_gpu
                                                                : cli::exit_status::bad_input;
    }
}
