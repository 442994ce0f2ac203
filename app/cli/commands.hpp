#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lab/plan.hpp"
#include "core/record/session.hpp"

// Each command returns its exit status, or throws an Error whose type decides it.
namespace pinscope::cli {

namespace exit_status {
constexpr int done = 0;
constexpr int found_something = 1;
constexpr int bad_input = 2;
constexpr int no_gpu = 3;
}  // namespace exit_status

struct LabOptions {
    std::string kernels{lab::default_kernels};
    std::string modes{lab::default_modes};
    std::optional<std::string> download_mode;
    std::string sizes{lab::default_sizes};
    int device = 0;
    bool recorded = false;
    bool no_trace = false;
    bool list = false;
    std::string format = "text";
    std::optional<std::string> output;
    bool force = false;
};
int run_lab(const LabOptions& options);

struct ReportOptions {
    std::vector<std::string> files;
    std::optional<std::string> format;
    std::optional<std::string> output;
};
int run_report(const ReportOptions& options);
int run_compare(const ReportOptions& options);

struct CheckOptions {
    std::vector<std::string> files;
    std::vector<std::string> fail_on;
    std::optional<std::string> baseline;
};
int run_check(const CheckOptions& options);

struct RecordOptions {
    record::Options session;
    std::vector<std::string> program;  ///< The words after --.
    std::string delay = "0";
    std::optional<std::string> duration;
    bool is_quiet = false;
};
int run_record(const RecordOptions& options);
int run_calibrate(int device);

int run_doctor(bool as_json);

}  // namespace pinscope::cli
