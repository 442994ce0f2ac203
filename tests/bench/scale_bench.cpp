// scale_bench [FOLDER [frames]]: how opening, a search and a frame of the timeline grow with the number of
// events. The recordings are constructed, and are left in FOLDER if one is named. Needs no GPU.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QApplication>
#include <random>

#include "app/gui/recording/recording_page.hpp"
#include "app/gui/recording/timeline_pane.hpp"
#include "core/base/file.hpp"
#include "core/base/heap.hpp"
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

/// What a recording has a thousand of for each hundred thousand events.
enum class Many : std::uint8_t { streams, threads, sites };

void write_wide_recording(const std::filesystem::path& path, int events, Many many) {
    test::Constructed program;
    const auto count = static_cast<std::uint32_t>(events / 100);
    for (std::uint32_t round = 0; round < static_cast<std::uint32_t>(events / 7); ++round) {
        // Each line has a loop of its own, and so a finding.
        const std::uint32_t line = many == Many::sites ? 3 * (round / 14 + 1) : 3;
        program.on(many == Many::threads ? round % count + 1 : 1,
                   many == Many::sites ? 1 : round % count + 1);
        program.at(line, "x = batch.cuda()")
            .copy(trace::Direction::h2d, trace::HostKind::pageable, 16_MiB, 2ms);
        program.at(line + 1, "y = model(x)").kernel(50us, "kernel" + std::to_string(line)).wait();
        program.at(line + 2, "y.item()").copy(trace::Direction::d2h, trace::HostKind::pinned, 4_B, 2us);
    }
    replace_file(path, program.file());
}

struct Cost {
    double seconds = 0;
    double user_seconds = 0;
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
    return {as_double(Clock::now() - start) / 1e9,
            static_cast<double>(usage.ru_utime.tv_sec) + static_cast<double>(usage.ru_utime.tv_usec) / 1e6,
            static_cast<double>(usage.ru_maxrss) / 1024};
}

Cost cost_of_opening(const std::filesystem::path& path) {
    return in_a_child([&] {
        reuse_freed_memory();
        gui::explore(import::open({path}), [](double /*share*/) {});
    });
}

struct Round {
    Cost large;
    Cost small;  ///< The mean of ten openings.
};

/// In each round the large file opens once amid ten openings of the small one. So both meet as much of a
/// shared machine's noise: the best of a few short runs escapes it, and of long ones cannot.
std::vector<Round> rounds_of(const std::filesystem::path& small, const std::filesystem::path& large,
                             std::size_t count) {
    std::vector<Round> rounds(count);
    for (Round& round : rounds) {
        for (int turn = 0; turn < 10; ++turn) {
            if (turn == 5) round.large = cost_of_opening(large);
            const Cost once = cost_of_opening(small);
            round.small.seconds += once.seconds / 10;
            round.small.user_seconds += once.user_seconds / 10;
            round.small.mebibytes += once.mebibytes / 10;
        }
    }
    return rounds;
}

bool is_within(const std::string& name, double ratio, double most, const std::string& detail) {
    fmt::print("{} {:48} {:6.2f} <= {:<3} {}\n", ratio <= most ? "met   " : "MISSED", name, ratio, most,
               detail);
    return ratio <= most;
}

bool grows_within(const std::string& name, std::vector<Round> rounds, double Cost::* cost, double most,
                  std::string_view unit) {
    const auto growth = [&](const Round& it) { return it.large.*cost / it.small.*cost; };
    std::ranges::sort(rounds, {}, growth);
    const Round& median = rounds[rounds.size() / 2];
    return is_within(name, growth(median), most,
                     fmt::format("{:.1f} to {:.1f}; {:.4g} {}", growth(rounds.front()), growth(rounds.back()),
                                 median.large.*cost, unit));
}

/// User time tells a slow analysis from slow pages, which a virtual machine may give only to the large file.
bool times_grow_in_step(const std::string& name, const std::vector<Round>& rounds) {
    const bool by_clock = grows_within("time, " + name, rounds, &Cost::seconds, 12, "s");
    return grows_within("user time, " + name, rounds, &Cost::user_seconds, 12, "s") && by_clock;
}

/// The median, at places all over the trace, so that no frame finds its data in the cache.
Nanos frame_time(gui::TimelinePane& pane, Nanos width) {
    const trace::Span whole = pane.view().scene().timeline->extent();
    QImage image(pane.size(), QImage::Format_RGB32);
    std::vector<Nanos> times;
    for (int frame = 0; frame < 61; ++frame) {
        const Nanos start = whole.start + std::max(whole.duration() - width, 0ns) / 61 * frame;
        pane.view().set_view({start, start + width});
        const auto began = Clock::now();
        pane.render(&image);
        times.push_back(Clock::now() - began);
    }
    return lab::summarise(times).median;
}

/// The longest that the window's thread is held at a time, from the first key until all is marked.
Nanos longest_stall_in_a_search(gui::RecordingPage& page, QLineEdit& search, const QString& text) {
    Nanos longest{};
    for (int typed = 0; typed <= text.size() || page.is_busy(); ++typed) {
        const auto began = Clock::now();
        if (typed <= text.size()) search.setText(text.left(typed));
        QApplication::processEvents();
        longest = std::max<Nanos>(longest, Clock::now() - began);
        usleep(20'000);
    }
    return longest;
}

bool compare_frames(const std::filesystem::path& few, const std::filesystem::path& many) {
    const auto no_progress = [](double /*share*/) {};
    std::array<gui::RecordingPage, 2> pages{
        gui::RecordingPage(gui::explore(import::open({few}), no_progress)),
        gui::RecordingPage(gui::explore(import::open({many}), no_progress))};
    std::array<gui::TimelinePane*, 2> panes{};
    std::array<Nanos, 2> runs{};
    std::array<std::vector<Nanos>, 2> stalls;
    for (std::size_t at = 0; at < pages.size(); ++at) {
        pages.at(at).resize(1246, 740);
        pages.at(at).show();
        panes.at(at) = pages.at(at).findChild<gui::TimelinePane*>();
        runs.at(at) = panes.at(at)->view().scene().timeline->extent().duration();
        // It finds every copy and kernel, which stay marked for the frames.
        for (int round = 0; round < 5; ++round)
            stalls.at(at).push_back(
                longest_stall_in_a_search(pages.at(at), panes.at(at)->search(), "train.py"));
    }
    const auto is_within_twice = [](const std::string& name, Nanos small, Nanos large) {
        return is_within(name + ", 10M / 100k events", as_double(large) / as_double(small), 2,
                         format_duration(large) + " / " + format_duration(small));
    };
    bool is_met = is_within_twice("longest stall in a search", lab::summarise(stalls[0]).median,
                                  lab::summarise(stalls[1]).median);
    // Each view of the long trace, against as much time of the short one, or all of it.
    for (Nanos width = runs[1]; width > 1us; width /= 10) {
        std::array<std::vector<Nanos>, 2> times;
        for (std::size_t turn = 0; turn < 10; ++turn)
            times.at(turn % 2).push_back(frame_time(*panes.at(turn % 2), std::min(width, runs.at(turn % 2))));
        is_met &= is_within_twice("frame of " + format_duration(width), lab::summarise(times[0]).median,
                                  lab::summarise(times[1]).median);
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
    const auto frames_are_met = [&] {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        const QApplication application(count, arguments);
        return compare_frames(paths.front(), paths.back());
    };
    if (count > 2 && std::string_view(arguments[2]) == "frames") return frames_are_met() ? 0 : 1;
    bool is_met = true;
    for (std::size_t file = 1; file < paths.size(); ++file) {
        const std::string name = paths[file].stem().string() + " events / a tenth";
        const auto rounds = rounds_of(paths[file - 1], paths[file], file == 1 ? 15 : 7);
        is_met &= times_grow_in_step(name, rounds);
        is_met &= grows_within("memory, " + name, rounds, &Cost::mebibytes, 10, "MiB");
    }
    for (const auto& [many, name] :
         {std::pair(Many::streams, "streams"), {Many::threads, "threads"}, {Many::sites, "sites"}}) {
        std::vector<std::filesystem::path> wide;
        for (const int events : {100'000, 1'000'000}) {
            wide.push_back(folder / fmt::format("{}-{}.pinscope", name, events));
            in_a_child([&, kind = many] { write_wide_recording(wide.back(), events, kind); });
        }
        is_met &= times_grow_in_step(fmt::format("1M events and 10,000 {} / a tenth", name),
                                     rounds_of(wide[0], wide[1], 15));
    }
    return frames_are_met() && is_met ? 0 : 1;
}
