#include "core/report/fixed_path.hpp"

#include "core/analysis/findings/catalog.hpp"

namespace pinscope::report {
namespace {

/// What a fix does to a route, and what is then said at the link in place of figures.
struct RouteChange {
    enum class Route : std::uint8_t { same, pinned, mapped, none };

    Route route = Route::same;
    const char* at_the_link;
    const char* remark;
};

RouteChange change_by(analysis::Stage stage, const analysis::DataPath& path) {
    using enum analysis::Stage;
    using Route = RouteChange::Route;
    constexpr RouteChange pinning{Route::pinned, "with no CPU copy",
                                  "the array itself is pinned, so the copy engine reaches it"};
    const bool is_staged = std::ranges::any_of(path.legs, &analysis::Leg::is_staged);
    switch (stage) {
        case mend_result:
            return {Route::same, "then a wait", "the CPU leaves the array alone until the copy is over"};
        case read_quickly:
            if (std::ranges::any_of(path.legs, &analysis::Leg::is_mapped))
                return {Route::pinned, "once", "the kernel reads a copy in the GPU's memory"};
            return {Route::pinned, "as before", "the CPU reads ordinary pinned memory, through its caches"};
        case use_as_intended:
            return {Route::mapped, "with no copy", "the kernel is given the mapped buffer itself"};
        case keep_on_gpu: return {Route::none, "Nothing crosses the link.", "the data stays on the GPU"};
        case send_changes: return {Route::same, "only what changed", "the rest is on the GPU already"};
        case send_once: return {Route::same, "once", "the GPU keeps its copy"};
        case send_less: return {Route::same, "fewer bytes", "the GPU widens the values"};
        case reshape: return {Route::same, "in long runs", "the rows no longer cross one by one"};
        case free_streams:
            return {Route::same, "beside other work", "the default stream no longer holds the others up"};
        case join_copies: return {Route::same, "few, large copies", "the pieces cross together"};
        case stop_waiting: return {Route::same, "less often", "the CPU no longer waits in every step"};
        case mend_link: return {Route::same, "at the link's rate", "nothing else holds the link back"};
        case overlap:
            return {Route::same, "while kernels run", "copies and kernels have streams of their own"};
        case keep_device_buffers:
            return {Route::same, "as before", "the GPU's buffer is kept, not allocated anew"};
        case spare_the_host:
            return is_staged ? pinning
                             : RouteChange{Route::same, "as before", "one block is pinned once, and kept"};
        case lock_less:
            return is_staged ? pinning : RouteChange{Route::same, "as before", "only what is used is locked"};
        default: return pinning;
    }
}

void keep_if_any(std::vector<analysis::Leg>& legs, const auto& test) {
    if (std::ranges::any_of(legs, test)) std::erase_if(legs, std::not_fn(test));
}

/// With no figures, since nothing of it was measured.
analysis::DataPath changed(const analysis::DataPath& path, RouteChange::Route route) {
    using Route = RouteChange::Route;
    analysis::DataPath later{.launches = route == Route::mapped || path.launches > 0 ? 1U : 0U};
    for (analysis::Leg leg : route == Route::none ? std::span<const analysis::Leg>() : path.legs) {
        if (route != Route::same)
            leg = {.direction = trace::crosses_link(leg.direction) ? leg.direction : trace::Direction::h2d,
                   .kind = route == Route::pinned ? trace::HostKind::pinned : trace::HostKind::mapped};
        leg.count = 1;
        leg.staging = leg.link = {.is_inferred = true};
        if (route == Route::same ||
            std::ranges::count(later.legs, leg.direction, &analysis::Leg::direction) == 0)
            later.legs.push_back(leg);
    }
    return later;
}

}  // namespace

PathPicture now_and_fixed(const analysis::RecordingAnalysis& recording, const analysis::Finding& finding) {
    auto path = recording.paths.find(finding.site);
    // An unused block has no path, but what was copied in its place has.
    if (path == recording.paths.end() && finding.site && !finding.related_sites.empty())
        path = recording.paths.find(finding.related_sites.front());
    if (path == recording.paths.end()) return {};
    const analysis::Stage stage = analysis::descriptor_of(finding.id).stage;
    analysis::DataPath now = path->second;
    // The line may make other copies too, which the fix leaves as they are.
    keep_if_any(now.legs, [&](const analysis::Leg& leg) {
        return leg.is_mapped() ||
               (leg.direction == trace::Direction::h2d ? finding.usage.uploads : finding.usage.downloads);
    });
    if (change_by(stage, now).route == RouteChange::Route::pinned)
        keep_if_any(now.legs, &analysis::Leg::is_staged);
    std::string subject = path->first == finding.site ? "that line" : recording.label(path->first);
    if (!path->first || now.legs.size() < path->second.legs.size()) subject = "those copies";
    const RouteChange change = change_by(stage, now);
    return {"The data path of " + subject,
            {{.name = "Now", .path = now},
             {"After the fix", changed(now, change.route), change.remark, change.at_the_link}}};
}

}  // namespace pinscope::report
