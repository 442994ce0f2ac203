#include "core/boost/launch.hpp"

#include <fmt/format.h>

#include "core/analysis/boost_thresholds.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/preload.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/cuda/staged_copier.hpp"
#include "core/lab/client/calibration.hpp"

namespace pinscope::boost {
namespace {

constexpr std::array<std::pair<Fate, std::string_view>, 8> reasons{{
    {Fate::returns_early, "asynchronous, of 2 MiB or less"},
    {Fate::capturing, "during a graph's capture"},
    {Fate::partly_registered, "of partly registered memory"},
    {Fate::unproven, "that it could not prove safe"},
    {Fate::no_cores, "for want of a second core"},
    {Fate::no_gain, "because cores were few or busy"},
    {Fate::no_ring, "for want of locked memory (see --max-locked)"},
    {Fate::failed, "after a driver call failed"},
}};

std::string describe_sizes(Thresholds from) {
    const auto side = [](std::string_view what, Bytes size) {
        return fmt::format("{} of {} or more", what, format_bytes(size));
    };
    if (from.upload == from.download) return side("copy", from.upload);
    if (from.download == Thresholds::never) return side("upload", from.upload);
    if (from.upload == Thresholds::never) return side("download", from.download);
    return side("upload", from.upload) + ", or " + side("download", from.download);
}

std::string why_none(const Totals& totals) {
    if (!totals.has_met_driver)
        return "it saw no use of CUDA (it cannot see past sudo, ssh, a container or a cleared LD_PRELOAD)";
    if (totals.from == Thresholds())
        return "this machine's calibration shows no gain at any size (--min-size overrules it)";
    const auto pinned = totals.of(Fate::pinned).copies;
    return "it saw no pageable " + describe_sizes(totals.from) + " (it does not see 2D, 3D or batched ones)" +
           (pinned > 0 ? fmt::format(", and {} pinned already", counted(pinned, "was", "were")) : "");
}

}  // namespace

void Options::check() const {
    const Bytes slot = cuda::StagingOptions().slot_size;
    if (max_locked < slot)
        throw InputError(
            fmt::format("--max-locked must be {} or more, for the smallest ring", format_bytes(slot)));
    if (threads && (*threads < 1 || *threads > 16)) throw InputError("--threads must be from 1 to 16");
    if (min_size == 0_B) throw InputError("--min-size must be more than 0");
}

std::string Totals::describe() const {
    std::vector<std::string> left;
    for (const auto& [fate, why] : reasons) {
        if (of(fate).copies > 0) left.push_back(fmt::format("{} {}", of(fate).copies, why));
    }
    const std::string rest = left.empty() ? "" : "; it left to the driver " + join_as_prose(left);
    if (taken().copies == 0)
        return "boost took over no copies" + (left.empty() ? ": " + why_none(*this) : rest);
    return fmt::format("boost took over {}, {} ({} up, {} down), with {} and {} locked{}",
                       counted(taken().copies, "copy", "copies"), format_bytes(taken().bytes),
                       of(Fate::uploaded).copies, of(Fate::downloaded).copies,
                       counted(static_cast<std::uint64_t>(most_threads), "thread", "threads"),
                       format_bytes(most_locked), rest);
}

Launch::Launch(const Options& options) : options_(options), library_(helper_path(preloaded_library)) {
    options.check();
    if (std::error_code problem; !std::filesystem::exists(library_, problem)) {
        throw GpuError(
            "this pinscope was built without a CUDA toolkit, so it cannot boost. Install CUDA 12 or later, "
            "and build it again");
    }
    from_ = options.min_size ? Thresholds{*options.min_size, *options.min_size}
                             : analysis::boost_thresholds(std::nullopt);
    const auto folder = std::filesystem::absolute(folder_.path());
    if (!can_be_preloaded(library_)) {
        std::filesystem::create_directory_symlink(library_.parent_path(), folder / "libraries");
        library_ = folder / "libraries" / preloaded_library;
        if (!can_be_preloaded(library_))
            throw InputError(
                "the loader cannot preload from a path with a space or a colon: install pinscope, or point "
                "TMPDIR, to a folder with neither");
    }
    File::create(folder / "tally").write(std::string(sizeof(Tally), '\0'));
    tally_ = Tally::map((folder / "tally").c_str());
    if (!tally_)
        throw InputError(fmt::format("cannot map a file in {}: point TMPDIR elsewhere", folder.string()));
}

void Launch::apply_to(Command& command) const {
    // Last, so that any other library that wraps the driver still sees the program's own calls.
    preload(command, library_, PreloadOrder::last);
    command.environment[Settings::variable] = fmt::format(
        "{} {} {} {} {}", from_.upload.count, from_.download.count, options_.max_locked.count,
        options_.threads.value_or(0), std::filesystem::absolute(folder_.path() / "tally").string());
}

void Launch::use_calibration() {
    if (options_.min_size) return;
    from_ = analysis::boost_thresholds(sweep::kept_calibration({}));
    tally_->uploads_from = from_.upload.count;
    tally_->downloads_from = from_.download.count;
}

Totals Launch::totals() const {
    Totals totals{.from = from_,
                  .most_locked = {tally_->most_locked},
                  .most_threads = tally_->most_threads,
                  .has_met_driver = tally_->has_met_driver};
    std::ranges::transform(tally_->by_fate, totals.by_fate.begin(), [](const Tally::Count& count) {
        return Totals::Count{count.copies, {count.bytes}};
    });
    return totals;
}

}  // namespace pinscope::boost
