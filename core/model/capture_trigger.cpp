#include "core/model/capture_trigger.hpp"

#include "core/base/error.hpp"

namespace pinscope::trace {
namespace {

constexpr std::string_view range_prefix = "range=";

}  // namespace

CaptureTrigger CaptureTrigger::parse(std::string_view text) {
    if (text.empty()) return {};
    if (text == "profiler-api") return {Kind::profiler_api};
    if (text == "signal") return {Kind::signal};
    if (text == "range" || text == range_prefix)
        throw InputError("name the NVTX range to capture, as in range=train");
    if (text.starts_with(range_prefix)) return {Kind::range, std::string(text.substr(range_prefix.size()))};
    throw InputError("unknown capture '" + std::string(text) +
                     "': choose from profiler-api, range=NAME, signal");
}

std::string CaptureTrigger::text() const {
    switch (kind) {
        case Kind::profiler_api: return "profiler-api";
        case Kind::range: return std::string(range_prefix) + range;
        case Kind::signal: return "signal";
        case Kind::block: return "block";
        default: return "";
    }
}

std::string CaptureTrigger::describe_silence(bool has_time_limit) const {
    std::string cause = "no process called cudaProfilerStart";
    if (kind == Kind::range) cause = "no process that uses CUDA opened an NVTX range named '" + range + "'";
    if (kind == Kind::signal) cause = "it was never started while the program used CUDA";
    if (kind == Kind::block) cause = "the tracer did not start";
    return "The capture never fired, so nothing was recorded: " + cause +
           (has_time_limit ? " in the time that --delay and --duration leave." : ".");
}

}  // namespace pinscope::trace
