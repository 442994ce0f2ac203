#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/recorder/job/stand_in.hpp"

namespace pinscope::cli {
namespace {

ExitStatus boost_standing_in(Command command, const boost::Options& options, bool is_quiet) {
    boost::Launch launch(options);
    launch.apply_to(command);
    record::StandIn stand_in(command);
    ChildProcess program(command);
    stand_in.begin(program.pid());
    launch.use_calibration();
    const ExitStatus status = program.wait();
    if (!is_quiet) say(launch.totals().describe());
    return status;
}

}  // namespace

std::vector<std::string> ProgramWords::all() const {
    std::vector<std::string> words = before_dashes;
    if (!words.empty() && !after_dashes.empty()) words.emplace_back("--");
    words.insert(words.end(), after_dashes.begin(), after_dashes.end());
    return words;
}

boost::Options BoostTuning::parse() const {
    boost::Options options{.threads = threads};
    if (min_size) options.min_size = parse_size(*min_size);
    if (max_locked) options.max_locked = parse_size(*max_locked);
    options.check();
    return options;
}

int run_boost(const BoostOptions& options) {
    const auto words = options.program.all();
    if (words.empty()) throw InputError("name a program to run, as in: pinscope boost -- python train.py");
    const ExitStatus status =
        boost_standing_in({.arguments = words}, options.tuning.parse(), options.is_quiet);
    if (status.signal != 0) record::end_by(status.signal);
    return status.code;
}

}  // namespace pinscope::cli
