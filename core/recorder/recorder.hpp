#pragma once

#include "core/base/child_process.hpp"
#include "core/model/capture_trigger.hpp"
#include "core/model/document.hpp"
#include "core/recorder/traffic.hpp"

namespace pinscope::record {

struct Options {
    Command command;
    std::optional<std::string> output{};  ///< May hold patterns.
    bool may_replace = false;
    bool deep = false;
    bool light = false;
    bool link = false;
    bool guards_reads = false;
    bool reads_arguments = true;
    bool is_private = false;
    bool calibrates = true;
    Nanos delay{};
    std::optional<Nanos> duration{};
    trace::CaptureTrigger capture{};
    /// For source files whose own names mean nothing to the user, as those of a notebook's cells.
    std::map<std::string, std::string> source_names{};

    /// "train" for `python -u train.py`. Throws InputError if there is no program.
    [[nodiscard]] std::string program_name() const;
    /// What opens its files. Throws InputError if the options contradict each other.
    [[nodiscard]] format::RecordingStart start() const;
};

/// The files that the program is given: as its words, within an option or a shell's script, or as standard
/// input.
std::vector<std::filesystem::path> inputs_of(const Command& command);

/// One run of a program under the tracer, on this machine or another. Once the program has started, nothing
/// that goes wrong with the recording ends it.
class Recorder {
public:
    struct Hooks {
        std::function<void(const std::string&)> tell;
        /// Called several times a second. Returning false stops the waiting for children that outlive the
        /// program.
        std::function<bool(Recorder&)> tick;
        /// Just before a program starts on this machine, and before there is any other thread.
        std::function<void(Command&)> prepare{};
        std::function<void(pid_t)> started{};
        /// Whether to stop waiting for an output pipe that takes nothing. Any thread may ask.
        std::function<bool()> should_give_up{};
    };

    Recorder() = default;
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    virtual ~Recorder() = default;

    /// Returns when the program and its traced children have ended, or the duration is over, with the files
    /// whole.
    virtual void record() = 0;
    /// Returns when the program has ended.
    virtual ExitStatus wait() = 0;

    virtual void send(int signal) = 0;
    /// Begins or ends a stretch of a capture by signal. From a hook.
    virtual void set_capturing(bool is_on) = 0;
    [[nodiscard]] virtual const LiveTotals& totals() const = 0;
    /// After record(): the files that were saved.
    [[nodiscard]] virtual const std::vector<std::filesystem::path>& files() const = 0;
};

}  // namespace pinscope::record
