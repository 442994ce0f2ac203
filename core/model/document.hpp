#pragma once

#include "core/model/lab/results.hpp"

namespace pinscope::format {

struct RecordingStart {
    std::vector<std::string> command{};
    std::string date{};  ///< ISO 8601, UTC; empty if unknown.
    bool deep = false;
    bool link = false;
    bool reads_arguments = false;
    Nanos delay{};
    std::optional<Nanos> duration{};
};

struct RecordingEnd {
    std::optional<int> exit_code;  ///< None if the program outlived the recording.
    int signal = 0;
    Nanos wall_time{};
};

/// A traced program: recorded by pinscope or imported, from one file or merged from several.
struct Recording {
    std::string format = "pinscope";
    std::string gpu{};  ///< As an imported trace names it.
    RecordingStart start{};
    std::optional<RecordingEnd> end{};
    std::uint64_t merged_files = 1;
    bool is_complete = true;
    bool sites_are_functions = false;  ///< A line is where its function begins, not where it copies.
    std::shared_ptr<const trace::Trace> trace{};
    std::optional<lab::Run> calibration{};

    [[nodiscard]] bool is_imported() const { return format != "pinscope"; }
    /// Whether it saw every use of memory from the program's start to its end.
    [[nodiscard]] bool saw_whole_run() const {
        return is_complete && trace->lost_records == 0 && start.delay == Nanos::zero() && end &&
               end->exit_code && (!start.duration || end->wall_time < *start.duration);
    }
};

/// What one or more files hold.
struct Document {
    std::vector<lab::Run> runs{};
    std::optional<Recording> recording{};
};

}  // namespace pinscope::format
