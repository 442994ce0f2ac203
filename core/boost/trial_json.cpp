#include "core/boost/trial_report.hpp"
#include "core/report/json_values.hpp"

namespace pinscope::boost {
namespace {

using report::Json;

Json gain_json(const analysis::PairedGain& gain) {
    return {{"verdict",
             std::array{"faster", "slower", "level", "unsure"}.at(static_cast<std::size_t>(gain.verdict))},
            {"plain_ns", gain.plain},
            {"boosted_ns", gain.changed},
            {"saving_ns", gain.saved},
            {"speedup", gain.speedup},
            {"least_speedup", gain.least_speedup},
            {"most_speedup", gain.most_speedup}};
}

Json totals_json(const Totals& totals) {
    constexpr std::array<const char*, fates> names{
        "uploaded", "downloaded", "pinned",  "returns_early", "capturing", "partly_registered",
        "unproven", "no_cores",   "no_gain", "no_ring",       "failed"};
    const auto threshold = [](Bytes size) { return size == Thresholds::never ? Json() : Json(size.count); };
    Json large;
    for (std::size_t fate = 0; fate < fates; ++fate)
        large[names.at(fate)] = {{"copies", totals.by_fate.at(fate).copies},
                                 {"bytes", totals.by_fate.at(fate).bytes.count}};
    return {{"copies", totals.taken().copies},
            {"bytes", totals.taken().bytes.count},
            {"uploads_from_bytes", threshold(totals.from.upload)},
            {"downloads_from_bytes", threshold(totals.from.download)},
            {"locked_bytes", totals.most_locked.count},
            {"threads", totals.most_threads},
            {"large_copies", large}};
}

Json failure_json(const Trial& trial) {
    const auto& [run, kind, status, output] = trial.failure.value();
    return {{"run", run},
            {"kind", name(kind)},
            {"exit_status", status.shell_code()},
            {"statuses_differ", run > 1},
            {"output", output}};
}

}  // namespace

std::string as_json(const Trial& trial) {
    const auto gain = trial.gain();
    const Json rounds = report::list_of(trial.rounds, [](const analysis::TimedPair& round) {
        return Json{{"plain_ns", round.plain}, {"boosted_ns", round.changed}};
    });
    const Json all{{"schema", report::schema},
                   {"command", trial.command},
                   {"date", trial.date},
                   {"complete", !trial.failure && !trial.was_cancelled},
                   {"gain", gain ? gain_json(*gain) : Json()},
                   {"rounds", rounds},
                   {"boost", trial.totals ? totals_json(*trial.totals) : Json()},
                   {"findings", trial.recording ? report::findings_json(*trial.recording) : Json()},
                   {"why_no_findings", trial.recording ? Json() : Json(trial.why_no_recording)},
                   {"failure", trial.failure ? failure_json(trial) : Json()}};
    return format::dump(all, 2) + '\n';
}

}  // namespace pinscope::boost
