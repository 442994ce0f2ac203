#include "core/lab/client/recorded.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::sweep {
namespace {

std::string sizes_in(const lab::Run& run) {
    std::set<Bytes> sizes;
    for (const auto& point : run.points) sizes.insert(point.asked.size);
    std::vector<std::string> labels;
    std::ranges::transform(sizes, std::back_inserter(labels), format_bytes);
    return join(labels, ", ");
}

}  // namespace

lab::Run bundled_run() {
    auto document = format::load({data_path("recordings/lab.pinscope")});
    lab::Run run = std::move(document.runs.at(0));
    run.start.bundled = true;
    return run;
}

lab::Run pick(const lab::Run& run, const lab::Plan& plan) {
    const auto cases = plan.cases();
    lab::Run picked{.start = run.start, .notes = run.notes, .end = run.end};
    picked.start.planned = cases.size();
    for (const auto& asked : cases) {
        const auto found = std::ranges::find(run.points, asked, &lab::Point::asked);
        if (found != run.points.end()) {
            picked.points.push_back(*found);
        } else {
            picked.skips.push_back(
                {.asked = asked, .reason = "it was not recorded; the recorded sizes are " + sizes_in(run)});
        }
    }
    if (!picked.points.empty()) return picked;
    if (plan.download_mode) {
        throw InputError(
            "the recorded sweep uses one mode for both directions: leave out --download-mode, "
            "or measure on a GPU");
    }
    throw InputError("none of these points was recorded: choose from the sizes " + sizes_in(run));
}

}  // namespace pinscope::sweep
