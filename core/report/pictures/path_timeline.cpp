#include "core/report/pictures/path_timeline.hpp"

#include <cmath>
#include <utility>

#include "core/report/chart.hpp"

namespace pinscope::report {
namespace {

enum class Track : std::uint8_t { cpu, up, kernel, down };
constexpr std::array all_tracks{Track::cpu, Track::up, Track::kernel, Track::down};
constexpr std::array track_names{"CPU copy", "to the GPU", "kernel", "to the host"};

constexpr double strip_gap = 3;
constexpr double axis_height = 17;

struct Work {
    const analysis::Hop* hop;
    Scene::Ink ink;
};

std::vector<Work> work_on(Track track, const analysis::DataPath& path) {
    if (track == Track::kernel) return {{&path.kernels, {kernel_colour}}};
    std::vector<Work> work;
    for (const auto& leg : path.legs) {
        if (track == Track::cpu) work.push_back({&leg.staging, {colour_of(trace::HostKind::pageable), 0.45}});
        if (track == (leg.direction == trace::Direction::d2h ? Track::down : Track::up))
            work.push_back({&leg.link, {colour_of(leg.kind), leg.link.is_inferred ? 0.45 : 1}});
    }
    return work;
}

struct Strip {
    std::string name;
    const analysis::DataPath* path;
    std::vector<Track> tracks;

    [[nodiscard]] double height() const { return std::max(13.0, 6 * static_cast<double>(tracks.size())); }
};

/// One lane has a strip for each track. Several have one each, with the tracks inside it.
std::vector<Strip> strips_of(const PathPicture& picture) {
    std::vector<Track> used;
    std::ranges::copy_if(all_tracks, std::back_inserter(used), [&](Track track) {
        return (track != Track::cpu || picture.lanes.size() == 1) &&
               std::ranges::any_of(picture.lanes, [&](const PathPicture::Lane& lane) {
                   return std::ranges::any_of(work_on(track, lane.path),
                                              [](const Work& it) { return !it.hop->spans.empty(); });
               });
    });
    std::vector<Strip> strips;
    for (const auto& lane : picture.lanes) {
        if (picture.lanes.size() > 1) {
            strips.push_back({lane.name, &lane.path, used});
            continue;
        }
        for (const Track track : used)
            strips.push_back({track_names.at(static_cast<std::size_t>(track)), &lane.path, {track}});
    }
    return strips;
}

struct Clock {
    double left;
    double width;
    Nanos duration;

    [[nodiscard]] double at(Nanos time) const { return left + width * as_double(time) / as_double(duration); }
};

void draw_work(Scene& scene, const Work& work, const Clock& clock, double top, double height) {
    // Spans under a pixel apart are drawn as one, so that a long trace makes no more shapes than pixels.
    std::optional<Scene::Rect> bar;
    for (const trace::Span span : work.hop->spans) {
        const double start = clock.at(span.start);
        if (bar && start > bar->right() + 0.5)
            scene.add(Scene::Box{*std::exchange(bar, std::nullopt), work.ink});
        if (!bar) bar = Scene::Rect{start, top, 0, height};
        bar->width = std::max(1.2, clock.at(span.end) - bar->x);
    }
    if (bar) scene.add(Scene::Box{*bar, work.ink});
}

void draw_axis(Scene& scene, const Clock& clock, double top, double bottom) {
    const double rough = std::max(1.0, as_double(clock.duration) * 110 / clock.width);
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    for (Nanos tick{}; tick <= clock.duration; tick += Nanos(std::llround(step))) {
        scene.add(
            Scene::Line{{{clock.at(tick), top}, {clock.at(tick), bottom + 2}}, {quiet_ink.faded(0.25)}});
        scene.write({.at = {clock.at(tick), bottom + 10},
                     .text = tick == Nanos::zero() ? "0" : format_duration(tick),
                     .room = 80,
                     .size = Scene::small_type,
                     .ink = quiet_ink});
    }
}

}  // namespace

double timeline_height(const PathPicture& picture) {
    if (picture.duration() == Nanos::zero()) return 0;
    double height = axis_height + 6;
    for (const Strip& strip : strips_of(picture)) height += strip.height() + strip_gap;
    return height;
}

void draw_timeline(Scene& scene, const PathPicture& picture, double top, std::optional<Nanos> now) {
    if (picture.duration() == Nanos::zero()) return;
    constexpr double names = 132;
    constexpr double ends = 72;
    const Clock clock{names + 8, scene.size.width - names - ends - 12, picture.duration()};
    const double first = top + 6;
    const double bottom = top + timeline_height(picture) - axis_height;
    draw_axis(scene, clock, first, bottom);
    double y = first;
    for (const Strip& strip : strips_of(picture)) {
        const double middle = y + strip.height() / 2;
        const double each =
            strip.height() / static_cast<double>(std::max<std::size_t>(strip.tracks.size(), 1));
        scene.write({{names, middle}, strip.name, names - 4, Scene::Anchor::end, Scene::small_type});
        const Nanos end = strip.path->extent.duration();
        scene.add(
            Scene::Box{{clock.left, y, clock.at(end) - clock.left, strip.height()}, quiet_ink.faded(0.12)});
        for (std::size_t index = 0; index < strip.tracks.size(); ++index) {
            for (const Work& work : work_on(strip.tracks[index], *strip.path))
                draw_work(scene, work, clock, y + each * static_cast<double>(index), each);
        }
        if ((picture.lanes.size() > 1 || y == first) && now.value_or(end) >= end)
            scene.write({{clock.at(end) + 6, middle},
                         format_duration(end),
                         ends - 4,
                         Scene::Anchor::start,
                         Scene::small_type,
                         true});
        if (now && *now < end)
            scene.add(Scene::Box{{clock.at(*now), y, clock.at(end) - clock.at(*now) + 1, strip.height()},
                                 Scene::Ink{Scene::Ink::paper, 0.75}});
        y += strip.height() + strip_gap;
    }
    if (now) scene.add(Scene::Line{{{clock.at(*now), first - 3}, {clock.at(*now), bottom}}, {{}, 1.6}});
}

}  // namespace pinscope::report
