#pragma once

#include "core/base/child_process.hpp"
#include "core/base/file.hpp"
#include "core/remote/target.hpp"

namespace pinscope::remote {

/// The system's ssh, with the user's own settings, and `sh` at its other end. It is out of reach of Ctrl-C,
/// so that the link outlasts a program that is told to stop. Whatever waits throws Cancelled if the watch
/// says so.
class Ssh {
public:
    /// Returns when the far shell listens. Throws InputError.
    Ssh(std::string host, Watch watch);
    Ssh(const Ssh&) = delete;
    Ssh& operator=(const Ssh&) = delete;
    ~Ssh();

    /// These two throw InputError, which begins with `failure`, if ssh ends first.
    void write(std::string_view data, std::string_view failure);
    /// Passes over all up to the mark, and returns the rest of its line.
    std::string read_after(std::string_view mark, std::string_view failure);

    /// The far side's output and input, for good.
    std::pair<File, File> take_streams() { return {std::move(output_), std::move(input_)}; }
    /// Tells the watch what has come on standard error.
    void pass_on_remarks();
    /// Once its streams have closed: the last that it said, or else how it ended.
    std::string last_words();

private:
    /// Whether it became ready, in a moment.
    bool wait_for(const File& stream, short events);
    [[noreturn]] void fail(std::string_view failure);
    void lend_terminal_if_asked();
    void take_terminal_back();
    void await_exit(std::chrono::milliseconds patience);

    std::string host_;
    Watch watch_;
    File input_;
    File output_;
    File remarks_;
    File terminal_;  ///< Open while ssh has it.
    std::string unread_;
    std::string unfinished_remark_;
    std::vector<std::string> last_remarks_;
    bool has_logged_in_ = false;
    std::optional<ChildProcess> process_;
};

}  // namespace pinscope::remote
