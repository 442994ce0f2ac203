#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "core/boost/trial.hpp"
#include "core/model/lab/plan.hpp"
#include "core/recorder/session.hpp"
#include "core/remote/jobs.hpp"
#include "core/report/outline.hpp"
#include "core/report/report.hpp"

// Each command returns its exit status, or throws an Error whose type decides it.
namespace pinscope::cli {

namespace exit_status {
constexpr int done = 0;
constexpr int found_something = 1;
constexpr int bad_input = 2;
constexpr int no_gpu = 3;
}  // namespace exit_status

/// After a report, whose commands know nothing of another machine.
void say_how_to_run_there(const remote::Target& target, const std::string& folder);

struct OwnKernelOptions {
    std::optional<std::string> source;
    std::optional<std::string> setup;
    std::optional<std::string> entry;
    std::optional<std::string> grid;
    std::optional<std::string> block;
    std::optional<std::string> shared_memory;
    std::optional<std::string> time_limit;
    std::vector<std::string> arguments;
    std::optional<std::string> save_setup;
    bool only_compile = false;
};

/// For the formats that people read.
struct TailoringOptions {
    std::optional<std::string> title;
    std::optional<std::string> note;
    std::optional<std::string> sections;
};

/// Throws InputError if a section is unknown, or the format has no use for what was given.
report::Tailoring tailoring_for(const report::Format& format, const TailoringOptions& options);

struct LabOptions {
    remote::Target target;
    std::string kernels{lab::default_kernels};
    std::optional<std::string> modes;
    std::optional<std::string> download_mode;
    std::optional<std::string> sizes;
    OwnKernelOptions own;
    int device = 0;
    bool recorded = false;
    bool no_trace = false;
    bool list = false;
    std::string format = "text";
    TailoringOptions tailoring;
    std::optional<std::string> output;
    bool force = false;
};
int run_lab(const LabOptions& options);
/// Saves the set-up too, if that was asked for.
lab::Plan own_kernel_plan(const LabOptions& options);
int run_compile(const LabOptions& options);

struct PartOptions {
    std::optional<std::string> range;
    std::optional<std::string> steps;
    std::vector<std::string_view> findings;
};

struct ReportOptions {
    PartOptions part;
    std::vector<std::string> files;
    std::optional<std::string> format;
    std::optional<std::string> output;
    TailoringOptions tailoring;
    // Of a lab run.
    std::optional<std::string> kernels;
    std::optional<std::string> modes;
    std::optional<std::string> sizes;
    bool shows_all = false;
    bool is_brief = false;
    bool shows_stacks = false;
};
int run_report(const ReportOptions& options);
int run_compare(const ReportOptions& options);

analysis::Analysis analyse_files(const std::vector<std::string>& files, const PartOptions& part);

struct TwoRuns {
    std::future<analysis::Analysis> before;
    analysis::Analysis after;
};

TwoRuns analyse_side_by_side(const std::string& before, const std::vector<std::string>& after,
                             const PartOptions& part);

/// The format that was asked for, or that the output's name gives.
const report::Format& format_of(const ReportOptions& options);
/// Into a folder, it goes under its suggested name.
void deliver(const ReportOptions& options, std::string_view content, const std::string& file_stem);

struct LessonOptions {
    remote::Target target;
    std::optional<std::string> name;
    ReportOptions report;
    bool recorded = false;
    bool live = false;
    bool pycuda = false;
    bool save_recording = false;
};
int run_lesson(const LessonOptions& options);

struct CheckOptions {
    PartOptions part;
    std::vector<std::string> files;
    std::vector<std::string> fail_on;
    std::optional<std::string> baseline;
    bool allows_incomplete = false;
    bool is_strict = false;
    bool shows_stacks = false;
};
int run_check(const CheckOptions& options);
/// From lists with commas. Empty stands for all. Throws InputError.
std::vector<std::string_view> chosen_ids(const std::vector<std::string>& lists);

struct ProgramWords {
    std::vector<std::string> before_dashes;
    std::vector<std::string> after_dashes;

    [[nodiscard]] std::vector<std::string> all() const;
};

struct BoostTuning {
    std::optional<std::string> min_size;
    std::optional<std::string> max_locked;
    std::optional<int> threads;

    /// Throws InputError.
    [[nodiscard]] boost::Options parse() const;
};

struct BoostOptions {
    BoostTuning tuning;
    ProgramWords program;
    bool is_quiet = false;
};
int run_boost(const BoostOptions& options);

struct TryOptions {
    remote::Target target;
    std::string folder;
    BoostTuning tuning;
    ProgramWords program;
    ReportOptions report;
    int rounds = boost::TrialPlan().rounds;
    bool predicts_nothing = false;
};
int run_try(const TryOptions& options);

struct RecordOptions {
    remote::Target target;
    std::string folder;
    record::Options session;
    ProgramWords program;
    std::string delay = "0";
    std::optional<std::string> capture;
    std::optional<std::string> duration;
    bool is_quiet = false;
};
int run_record(const RecordOptions& options);
int run_calibrate(int device);

struct PythonOptions {
    std::string job;
    record::Options session;
    std::string ids = "all";         ///< The findings that will be looked for.
    std::vector<std::string> cells;  ///< Each is NAME=FILE.
    ProgramWords program;
};
int run_python(const PythonOptions& options);

struct DoctorOptions {
    remote::Target target;
    std::string format = "text";
};
int run_doctor(const DoctorOptions& options);

}  // namespace pinscope::cli
