#include "core/report/pictures/path_picture.hpp"

#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "core/report/chart.hpp"
#include "core/report/pictures/path_timeline.hpp"
#include "core/report/pictures/path_words.hpp"

namespace pinscope::report {
namespace {

using analysis::Leg;

/// From left to right: the stations, and the gaps between them.
enum Column : std::uint8_t {
    array,
    to_buffer,
    buffer,
    link,
    engine,
    to_memory,
    memory,
    to_kernel,
    kernel,
    columns
};
constexpr std::array<double, columns> least_widths{136, 118, 96, 166, 72, 16, 76, 34, 92};

constexpr double margin = 8;
constexpr double heading_height = 22;
constexpr double lane_title = 19;
constexpr double key_height = 18;
constexpr double least_row = 40;
constexpr double most_row = 76;

bool any_leg(const PathPicture& picture, const auto& test) {
    return std::ranges::any_of(picture.lanes,
                               [&](const auto& lane) { return std::ranges::any_of(lane.path.legs, test); });
}

double rows_in(const PathPicture::Lane& lane) {
    return static_cast<double>(std::max<std::size_t>(lane.path.legs.size(), 1));
}

/// Where there is too little room for all, the stations that no lane uses go.
std::array<double, columns> widths_for(const PathPicture& picture, double room) {
    auto widths = least_widths;
    const auto total = [&] { return std::accumulate(widths.begin(), widths.end(), 0.0); };
    if (total() > room) {
        if (!any_leg(picture, &Leg::is_staged)) widths[to_buffer] = widths[buffer] = 0;
        if (!any_leg(picture, std::not_fn(&Leg::is_mapped)))
            widths[engine] = widths[to_memory] = widths[memory] = 0;
        if (std::ranges::all_of(picture.lanes, [](const auto& lane) { return lane.path.launches == 0; }))
            widths[to_kernel] = widths[kernel] = 0;
    }
    const double stretch = std::clamp(room / total(), 1.0, 1.5);
    for (double& width : widths) width *= stretch;
    return widths;
}

class PathDrawing {
public:
    PathDrawing(const PathPicture& picture, Scene::Size room, std::optional<Nanos> now)
        : picture_(&picture), now_(now) {
        const auto widths = widths_for(picture, room.width - 2 * margin);
        edges_[0] = margin;
        std::inclusive_scan(widths.begin(), widths.end(), edges_.begin() + 1, std::plus(), margin);
        double rows = 0;
        double fixed = heading_height + 4 + timeline_height(picture) + key_height;
        for (const auto& lane : picture.lanes) {
            rows += rows_in(lane);
            fixed += lane.name.empty() ? 0 : lane_title;
        }
        row_ = std::clamp((room.height - fixed) / std::max(rows, 1.0), least_row, most_row);
        scene_.size = {edges_.back() + margin, fixed + rows * row_};
        scene_.spoken = picture.title + ". " + join(path_in_words(picture), ". ");
    }

    Scene draw() {
        const double bottom = scene_.size.height - key_height - timeline_height(*picture_);
        draw_zones(bottom);
        double top = heading_height;
        for (const auto& lane : picture_->lanes) top = draw_lane(lane, top);
        draw_timeline(scene_, *picture_, bottom, now_);
        draw_key();
        return std::move(scene_);
    }

private:
    [[nodiscard]] double left(Column column) const { return edges_.at(column); }
    [[nodiscard]] double right(Column column) const { return edges_.at(column + 1U); }
    [[nodiscard]] Scene::Rect place(Column column, double top, double rows = 1) const {
        const double inset = 2 + (row_ - least_row) / 4;
        return {left(column), top + inset, right(column) - left(column), rows * row_ - 2 * inset};
    }

    void draw_zones(double bottom) {
        const auto zone = [&](double from, double to, const char* name, bool is_shaded) {
            if (is_shaded)
                scene_.add(Scene::Box{{from, 0, to - from, bottom}, Scene::Ink{}.faded(0.055), {}, 6});
            scene_.write({.at = {(from + to) / 2, 12},
                          .text = name,
                          .room = to - from,
                          .is_bold = true,
                          .ink = quiet_ink});
        };
        zone(0, left(link) + 6, "Host RAM", true);
        zone(left(link) + 6, right(link) - 6, "PCIe link", false);
        zone(right(link) - 6, scene_.size.width, "GPU", true);
    }

    void draw_key() {
        std::string key = "Solid: seen in the trace. Dashed: inferred.";
        if (!picture_->lanes.empty() && !picture_->lanes.back().foreseen.empty())
            key.insert(key.size() - 1, ", or foreseen");
        const auto add_if = [&](const char* more, const auto& test) {
            if (any_leg(*picture_, test) &&
                text_width(key + more, Scene::small_type) < 1.15 * scene_.size.width)
                key += more;
        };
        add_if(" The CPU's copy and its DMA run together.", [](const Leg& leg) {
            return leg.stager == Leg::Stager::driver || leg.stager == Leg::Stager::boost;
        });
        add_if(" A kernel's bytes include the link's overhead.",
               [](const Leg& leg) { return leg.is_mapped() && leg.link.bytes; });
        add_if(" DMA: the copy engine moves it.", std::not_fn(&Leg::is_mapped));
        scene_.write({{margin, scene_.size.height - 8},
                      key,
                      scene_.size.width - 2 * margin,
                      Scene::Anchor::start,
                      Scene::small_type,
                      false,
                      quiet_ink});
    }

    double draw_lane(const PathPicture::Lane& lane, double top) {
        if (!lane.name.empty()) {
            const double y = top + lane_title / 2 + 2;
            const double name =
                std::min(text_width(lane.name, Scene::type_size, true), scene_.size.width / 2);
            if (top > heading_height)
                scene_.add(
                    Scene::Line{{{0, top + 1}, {scene_.size.width, top + 1}}, {quiet_ink.faded(0.25)}});
            scene_.write({{margin, y}, lane.name, name, Scene::Anchor::start, Scene::type_size, true});
            scene_.write({{margin + name + 8, y},
                          lane.remark,
                          scene_.size.width - name - 3 * margin,
                          Scene::Anchor::start,
                          Scene::small_type,
                          false,
                          quiet_ink});
            top += lane_title;
        }
        const analysis::DataPath& path = lane.path;
        if (path.legs.empty())
            scene_.write(
                {.at = {(margin + right(link)) / 2, top + row_ / 2},
                 .text = lane.foreseen.empty() ? "The trace shows nothing crossing the link." : lane.foreseen,
                 .room = right(link) - margin,
                 .ink = quiet_ink});
        if (path.launches > 0) {
            station(place(kernel, top, rows_in(lane)), kernel_caption(path), {kernel_colour}, &path.kernels);
        } else {
            unlit(kernel, top, "kernel");
        }
        for (std::size_t row = 0; row < path.legs.size(); ++row)
            draw_leg(lane, path.legs[row], top + row_ * static_cast<double>(row));
        return top + rows_in(lane) * row_;
    }

    void draw_leg(const PathPicture::Lane& lane, const Leg& leg, double top) {
        const analysis::DataPath& path = lane.path;
        const Scene::Ink ink{colour_of(leg.kind)};
        const double y = top + row_ / 2 + 2;
        const bool comes_down = leg.direction == trace::Direction::d2h;
        const Column last_on_host = leg.is_staged() ? buffer : array;
        draw_array(leg, place(array, top));
        if (leg.is_staged()) {
            hop(leg, leg.staging, {right(array), y}, left(buffer), {colour_of(array_kind(leg))});
            label(to_buffer, y, staging_caption(leg));
            station(place(buffer, top), buffer_caption(leg), ink, &leg.staging, leg.staging.is_inferred);
        } else {
            unlit(buffer, top, "staging buffer");
        }
        hop(leg, leg.link, {right(last_on_host), y}, left(leg.is_mapped() ? kernel : memory), ink);
        label(link, y, link_caption(leg, lane.foreseen));
        if (leg.is_mapped()) {
            unlit(engine, top, "copy engine");
            return unlit(memory, top, "memory");
        }
        station(place(engine, top), {"copy", "engine"}, ink, &leg.link);
        station(place(memory, top), {"GPU", "memory"}, ink, nullptr);
        if (now_)
            level(place(memory, top),
                  comes_down ? 1 - leg.link.progress_at(*now_) : leg.link.progress_at(*now_),
                  comes_down && path.launches > 0 ? path.kernels.progress_at(*now_) : 1, ink);
        // Which device memory a kernel touches is not traced.
        if (path.launches > 0)
            scene_.arrow({comes_down ? left(kernel) : right(memory), y},
                         comes_down ? right(memory) : left(kernel), {quiet_ink, 1.4, true});
    }

    void draw_array(const Leg& leg, Scene::Rect rect) {
        const trace::HostKind kind = array_kind(leg);
        const Scene::Ink ink{colour_of(kind)};
        constexpr double icon = 40;
        station(rect, {}, ink, nullptr);
        caption({rect.x + icon, rect.y, rect.width - icon, rect.height}, array_caption(leg), true);
        const Scene::Point at{rect.x + 7, rect.centre().y};
        if (kind == trace::HostKind::pageable) {
            for (const auto [x, y] : {Scene::Point{0, -10}, {12, -3}, {22, -11}, {3, 4}, {21, 4}})
                scene_.add(Scene::Box{{at.x + x, at.y + y, 7, 7}, {}, Scene::Pen{ink, 1.3}});
        } else if (kind == trace::HostKind::pinned || kind == trace::HostKind::mapped) {
            for (const double x : {0, 8, 16, 24}) scene_.add(Scene::Box{{at.x + x, at.y + 5, 7, 7}, ink});
            scene_.add(Scene::Box{{at.x + 12, at.y - 12, 7, 11}, {}, Scene::Pen{ink, 1.6}, 3.5});
            scene_.add(Scene::Box{{at.x + 9.5, at.y - 6, 12, 9}, ink, {}, 1.5});
        }
        if (now_ && leg.direction == trace::Direction::d2h) level(rect, leg.link.progress_at(*now_), 1, ink);
    }

    /// It lights up further while `work` runs.
    void station(Scene::Rect rect, const Caption& words, Scene::Ink ink, const analysis::Hop* work,
                 bool is_inferred = false) {
        const bool is_busy = now_ && work != nullptr && work->is_at_work(*now_);
        scene_.add(Scene::Box{rect, Scene::Ink{Scene::Ink::paper}, {}, 5});
        scene_.add(Scene::Box{rect, ink.faded(is_busy ? 0.45 : 0.13),
                              Scene::Pen{ink, is_busy ? 2.4 : 1.4, is_inferred}, 5});
        caption(rect, words, false);
    }

    void caption(Scene::Rect rect, const Caption& words, bool is_bold) {
        const auto [x, y] = rect.centre();
        scene_.write({.at = {x, y - 7},
                      .text = words.name,
                      .room = rect.width - 6,
                      .size = is_bold ? Scene::type_size : Scene::small_type,
                      .is_bold = is_bold});
        scene_.write(
            {.at = {x, y + 7.5}, .text = words.detail, .room = rect.width - 6, .size = Scene::small_type});
    }

    /// How full a memory is.
    void level(Scene::Rect rect, double share, double at_most, Scene::Ink ink) {
        const double full = std::clamp(share + at_most - 1, 0.0, 1.0);
        if (full > 0)
            scene_.add(Scene::Box{{rect.x, rect.y, rect.width * full, rect.height}, ink.faded(0.3), {}, 5});
    }

    /// Above the route, which passes it by.
    void unlit(Column column, double top, const char* name) {
        const double width = right(column) - left(column);
        if (width == 0) return;
        const Scene::Rect rect{left(column), top + row_ / 2 - 18, width, 14};
        scene_.add(Scene::Box{rect, {}, Scene::Pen{quiet_ink.faded(0.3)}, 4});
        scene_.write({.at = rect.centre(),
                      .text = name,
                      .room = width - 4,
                      .size = 10.5,
                      .ink = quiet_ink.faded(0.8)});
    }

    void label(Column gap, double y, const Caption& words) {
        const double x = (left(gap) + right(gap)) / 2;
        const double room = right(gap) - left(gap) - 8;
        scene_.write({.at = {x, y - 11},
                      .text = words.name,
                      .room = room,
                      .size = Scene::small_type,
                      .ink = quiet_ink});
        scene_.write({.at = {x, y + 11}, .text = words.detail, .room = room, .size = Scene::small_type});
    }

    void hop(const Leg& leg, const analysis::Hop& work, Scene::Point host, double gpu, Scene::Ink ink) {
        const bool is_yet_to_come = now_ && work.progress_at(*now_) == 0;
        const Scene::Pen pen{ink.faded(is_yet_to_come ? 0.3 : 1), 2.6, work.is_inferred};
        const bool comes_down = leg.direction == trace::Direction::d2h;
        if (leg.direction == trace::Direction::unknown) {
            const Scene::Point middle{(host.x + gpu) / 2, host.y};
            for (const double end : {host.x, gpu}) scene_.arrow(middle, end, pen);
        } else {
            scene_.arrow({comes_down ? gpu : host.x, host.y}, comes_down ? host.x : gpu, pen);
        }
        if (!now_ || !work.is_at_work(*now_) || leg.direction == trace::Direction::unknown) return;
        // The same number of pieces pass on every hop, so a slower one is seen to crawl.
        constexpr double spacing = 34;
        constexpr double pieces = 14;
        const double shift = std::fmod(work.progress_at(*now_) * pieces, 1) * spacing;
        for (int piece = 0; shift + piece * spacing < gpu - host.x - 14; ++piece) {
            const double along = shift + piece * spacing;
            scene_.add(Scene::Box{{comes_down ? gpu - along - 9 : host.x + along, host.y - 4.5, 9, 9},
                                  ink,
                                  Scene::Pen{{Scene::Ink::paper}},
                                  2});
        }
    }

    const PathPicture* picture_;
    std::optional<Nanos> now_;
    std::array<double, columns + 1> edges_{};
    double row_ = least_row;
    Scene scene_;
};

}  // namespace

Nanos PathPicture::duration() const {
    Nanos longest{};
    for (const Lane& lane : lanes) {
        const bool has_spans =
            !lane.path.kernels.spans.empty() ||
            std::ranges::any_of(lane.path.legs, [](const Leg& it) { return !it.link.spans.empty(); });
        if (has_spans) longest = std::max(longest, lane.path.extent.duration());
    }
    return longest;
}

Scene scene_of(const PathPicture& picture, Scene::Size room, std::optional<Nanos> now) {
    return PathDrawing(picture, room, now).draw();
}

}  // namespace pinscope::report
