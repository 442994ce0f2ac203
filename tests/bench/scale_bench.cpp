// scale_bench [FOLDER]: how opening, and a frame of the timeline, grow with the number of events. The
// recordings are constructed, and are left in FOLDER if one is named. Needs no GPU.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QApplication>
#include <random>

#include "app/gui/common/timeline_view.hpp"
#include "core/base/file.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/io/import/open.hpp"
#include "tests/support/constructed.hpp"

namespace {

using namespace pinscope;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Six events to a round: an upload, a kernel and a small read, each with its call.
void write_recording(const std::filesystem::path& path, int events) {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
    test::Constructed program;
    for (int round = 0; round < events / 6; ++round) {
        const auto kind = round % 3 == 0 ? trace::HostKind::pageable : trace::HostKind::pinned;
        program.at(10, "x = batch.cuda()")
            .copy(trace::Direction::h2d, kind, 1_MiB, Nanos(60'000 + random() % 9000));
        program.at(11, "y = model(x)").kernel(Nanos(20'000 + random() % 90'000));
        program.at(12, "y.item()").copy(trace::Direction::d2h, trace::HostKind::pinned, 4_B, 2us);
    }
    replace_file(path, program.file());
}

struct Cost {
    double seconds = 0;
    double mebibytes = 0;
};

Cost in_a_child(const auto& work) {
    const auto start = Clock::now();
    const pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    int status = 0;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child || status != 0) throw Error("a child failed");
    return {as_double(Clock::now() - start) / 1e9, static_cast<double>(usage.ru_maxrss) / 1024};
}

/// The best of rounds in which the files take turns, since a shared machine's speed drifts.
std::vector<Cost> costs_of_opening(const std::vector<std::filesystem::path>& paths) {
    std::vector<Cost> best(paths.size(), {.seconds = std::numeric_limits<double>::max()});
    for (std::size_t turn = 0; turn < 7 * paths.size(); ++turn) {
        const std::size_t file = turn % paths.size();
        const Cost cost = in_a_child([&] {
            const auto document = import::open({paths[file]});
            const auto analysed = analysis::analyse(document);
            const analysis::Timeline timeline(document.recording->trace, analysis::Timeline::Rows::by_place);
        });
        best[file] = std::ranges::min(best[file], cost, {}, &Cost::seconds);
    }
    return best;
}

/// The median, at places all over the trace, so that no frame finds its data in the cache.
Nanos frame_time(gui::TimelineView& view, Nanos width) {
    const trace::Span whole = view.scene().timeline->extent();
    QImage image(view.size(), QImage::Format_RGB32);
    std::vector<Nanos> times;
    for (int frame = 0; frame < 61; ++frame) {
        const Nanos start = whole.start + std::max(whole.duration() - width, 0ns) / 61 * frame;
        view.set_view({start, start + width});
        const auto began = Clock::now();
        view.render(&image);
        times.push_back(Clock::now() - began);
    }
    return lab::summarise(times).median;
}

bool is_within(const std::string& name, double ratio, double most, const std::string& detail) {
    fmt::print("{} {:48} {:6.2f} <= {:<3} {}\n", ratio <= most ? "met   " : "MISSED", name, ratio, most,
               detail);
    return ratio <= most;
}

bool compare_frames(const std::filesystem::path& few, const std::filesystem::path& many) {
    std::array<gui::TimelineView, 2> views;
    for (auto& view : views) {
        const auto trace = import::open({&view == views.data() ? few : many}).recording->trace;
        view.resize(1300, 240);
        view.show();
        view.show_timeline(std::make_shared<analysis::Timeline>(trace, analysis::Timeline::Rows::by_place));
    }
    const Nanos short_run = views[0].scene().timeline->extent().duration();
    const Nanos long_run = views[1].scene().timeline->extent().duration();
    bool is_met = true;
    // Each view of the long trace, against as much time of the short one, or all of it.
    for (Nanos width = long_run; width > 1us; width /= 10) {
        const Nanos small = frame_time(views[0], std::min(width, short_run));
        const Nanos large = frame_time(views[1], width);
        is_met &= is_within("frame of " + format_duration(width) + ", 10M / 100k events",
                            as_double(large) / as_double(small), 2,
                            format_duration(large) + " / " + format_duration(small));
    }
    return is_met;
}

}  // namespace

int main(int count, char** arguments) {
    const TemporaryFolder scratch;
    const std::filesystem::path folder = count > 1 ? arguments[1] : scratch.path();
    std::vector<std::filesystem::path> paths;
    for (const int events : {100'000, 1'000'000, 10'000'000}) {
        paths.push_back(folder / fmt::format("{}.pinscope", events));
        in_a_child([&] { write_recording(paths.back(), events); });
    }
    const std::vector<Cost> costs = costs_of_opening(paths);
    bool is_met = true;
    for (std::size_t file = 1; file < paths.size(); ++file) {
        const std::string name = paths[file].stem().string() + " events / a tenth";
        const auto& [cost, before] = std::tie(costs[file], costs[file - 1]);
        is_met &= is_within("time, " + name, cost.seconds / before.seconds, 12,
                            fmt::format("{:.2f} s", cost.seconds));
        is_met &= is_within("memory, " + name, cost.mebibytes / before.mebibytes, 10,
                            fmt::format("{:.0f} MiB", cost.mebibytes));
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(count, arguments);
    return compare_frames(paths.front(), paths.back()) && is_met ? 0 : 1;
}
