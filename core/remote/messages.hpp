#pragma once

#include "core/boost/trial.hpp"
#include "core/io/native/json_fields.hpp"
#include "core/recorder/recorder.hpp"
#include "core/remote/link.hpp"

// What the two ends of a link say. Both are of one version, which the agent's first message proves. Lab runs
// and recordings cross as the chunks of their files.
namespace pinscope::remote {

namespace tag {
inline constexpr const char* hello =
    "HELO";  ///< The agent's version, answered with how long a silence may last.

// From the agent. Every job ends with `done` or `failed`.
inline constexpr const char* done = "DONE";
inline constexpr const char* failed = "FAIL";
inline constexpr const char* told = "TOLD";
inline constexpr const char* progress = "PROG";

// The jobs. Each connection has one.
inline constexpr const char* find_gpus = "GPUS";
inline constexpr const char* doctor = "DOCT";
inline constexpr const char* measure = "MEAS";
inline constexpr const char* compile = "COMP";
inline constexpr const char* lesson = "LESS";
inline constexpr const char* trial = "TRY ";
inline constexpr const char* record = "RECO";

inline constexpr const char* file = "FILE";  ///< Either way.
inline constexpr const char* stop = "STOP";

// While a program is recorded. The channel is the process, or the number of the program's stream.
inline constexpr const char* started = "STRT";
inline constexpr const char* process_began = "PBEG";
inline constexpr const char* process_ended = "PEND";
inline constexpr const char* totals = "TOTL";
inline constexpr const char* finished = "FINI";
inline constexpr const char* signal = "SIGN";
inline constexpr const char* capturing = "CAPT";
inline constexpr const char* data = "DATA";
inline constexpr const char* taken = "TAKN";   ///< How much `data` has been written, so more may come.
inline constexpr const char* closed = "CLOS";  ///< The stream has ended, or has no reader.
}  // namespace tag

using nlohmann::json;

/// In CBOR, since arguments and paths need not be UTF-8.
format::Chunk message(const char* kind, const json& content = {}, std::uint32_t channel = 0);
json content_of(const format::Chunk& chunk);

/// Sends a file in parts, to be kept under that relative name.
void send_file(Link& link, const std::filesystem::path& name, const File& source,
               const std::function<void()>& between_parts = {});
/// Adds such a part to its file. Throws InputError if the name leads out of the folder.
void keep_file(const format::Chunk& part, const std::filesystem::path& folder);

/// A program to run on the far side. With no folder, it takes the first of `likely_folders` that is there.
struct FarCommand {
    std::vector<std::string> arguments;
    std::map<std::string, std::string> environment;
    std::string folder;
    std::vector<std::string> likely_folders;

    /// Those are like this process's own: under the home, by its whole path, and then the home itself.
    static FarCommand from(const Command& command);
    /// On the far side. Throws InputError if the folder is not there.
    [[nodiscard]] Command here() const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FarCommand, arguments, environment, folder, likely_folders)

}  // namespace pinscope::remote

namespace pinscope {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExitStatus, code, signal)
}

namespace pinscope::format {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chunk, tag, channel, payload)
}

namespace pinscope::trace {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaptureTrigger, kind, range)
}

namespace pinscope::events {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcessBegan, pid, rank_plus_one, host, program)
}

namespace pinscope::record {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Options, deep, light, link, guards_reads, reads_arguments, is_private,
                                   calibrates, delay, duration, capture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LiveTotals::Copies, count, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LiveTotals, copies, kernels, processes, lost_records, has_stretch,
                                   maps_much, sudden_ends)
}  // namespace pinscope::record

namespace pinscope::analysis {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedPair, plain, changed)
}

namespace pinscope::boost {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Options, min_size, max_locked, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialPlan, boost, rounds, predicts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Thresholds, upload, download)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Totals::Count, copies, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Totals, from, by_fate, most_locked, most_threads, has_met_driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunFailure, run, kind, status, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, command, date, runs_planned, rounds, totals, why_no_recording,
                                   failure, was_cancelled)
}  // namespace pinscope::boost
