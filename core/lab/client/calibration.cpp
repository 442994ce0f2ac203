#include "core/lab/client/calibration.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <thread>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/job_identity.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::sweep {
namespace {

namespace fs = std::filesystem;

/// Empty if the user has no cache folder.
fs::path cache_path(const ChosenGpu& gpu) {
    const fs::path folder = user_folder("XDG_CACHE_HOME", ".cache");
    if (folder.empty()) return {};
    // Homes are shared across a cluster, and a device's number depends on what is visible.
    std::string identity = fmt::format("{} {} {}", gpu.device, gpu.view.encode(),
                                       try_read_file("/proc/driver/nvidia/version").value_or(""));
    std::error_code problem;
    for (const auto& card : fs::directory_iterator("/proc/driver/nvidia/gpus", problem)) {
        identity += try_read_file(card.path() / "information").value_or("");
    }
    return folder / fmt::format("{}-{:016x}.pinscope", host_name(), std::hash<std::string>()(identity));
}

}  // namespace

std::optional<lab::Run> kept_calibration(const ChosenGpu& gpu) {
    try {
        lab::Run run = format::parse_run(read_file(cache_path(gpu)));
        // One from before boost lacks the curves that it starts from.
        const auto is_staged = [](const auto& result) { return result.asked.mode == lab::Mode::staged; };
        const bool has_all =
            std::ranges::any_of(run.points, is_staged) || std::ranges::any_of(run.skips, is_staged);
        return run.end.outcome == lab::Outcome::complete && has_all ? std::optional(std::move(run))
                                                                    : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<lab::Run> calibrate(const ChosenGpu& gpu, bool afresh, const ShouldCancel& should_cancel) {
    const fs::path path = cache_path(gpu);
    std::error_code problem;
    fs::create_directories(path.parent_path(), problem);
    // Ranks end together, and must not measure across each other.
    const File folder(::open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC), "the cache");
    while (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (should_cancel()) return std::nullopt;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    if (auto kept = afresh ? std::nullopt : kept_calibration(gpu)) return kept;

    lab::Run run;
    measure(
        {.device = gpu.device,
         .kernels = {"upload", "download"},
         .modes = {lab::Mode::pageable, lab::Mode::pinned, lab::Mode::registered, lab::Mode::mapped,
                   lab::Mode::staged},
         .sizes = lab::size_range(4_KiB, 64_MiB),
         .trace = false,
         // A program has as a rule just written what it uploads.
         .cached_below = 64_MiB},
        [&](const lab::Message& message) { run.apply(message); }, should_cancel, gpu.view);
    if (run.end.outcome == lab::Outcome::failed) throw GpuError(run.end.reason);
    if (run.end.outcome != lab::Outcome::complete) return std::nullopt;
    try {
        if (folder) replace_file(path, format::serialise(run));
    } catch (const InputError&) {
        if (afresh) throw;  // Otherwise it still serves this recording.
    }
    return run;
}

}  // namespace pinscope::sweep
