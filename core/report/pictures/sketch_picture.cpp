#include "core/report/pictures/sketch_picture.hpp"

#include <fmt/format.h>

#include <set>

#include "core/base/text.hpp"
#include "core/report/chart.hpp"
#include "core/report/pictures/roles.hpp"

namespace pinscope::report {
namespace {

constexpr double lane_names_width = 78;
constexpr double lane_height = 21;

class SketchDrawing {
public:
    SketchDrawing(const SketchPicture& picture, double width)
        : scene_{{std::max(width, 340.0), 0}, picture.title} {
        for (const auto& panel : picture.panels) longest_ = std::max(longest_, panel.sketch.length);
        for (const auto& panel : picture.panels) draw_panel(panel);
        draw_axis();
        Key key;
        key.reserve(roles_.size());
        for (const auto role : roles_) key.emplace_back(role, look_of(role).name);
        draw_key(scene_, key, {lane_names_width, scene_.size.height});
    }

    Scene finish() && { return std::move(scene_); }

private:
    [[nodiscard]] double x_of(Nanos time) const {
        return lane_names_width +
               (scene_.size.width - lane_names_width - 2) * as_double(time) / as_double(longest_);
    }

    void draw_panel(const SketchPicture::Panel& panel) {
        double& top = scene_.size.height;
        if (!panel.name.empty()) {
            scene_.write({{2, top + 13},
                          panel.name,
                          scene_.size.width - 4,
                          Scene::Anchor::start,
                          Scene::type_size,
                          true});
            scene_.spoken.append(". ").append(panel.name);
            top += 24;
        }
        for (const auto& [lane, bars] : panel.sketch.lanes) {
            const char* name = std::array{"host", "CUDA calls", "uploads", "kernels", "downloads"}.at(
                static_cast<std::size_t>(lane));
            scene_.write({{lane_names_width - 6, top + lane_height / 2},
                          name,
                          lane_names_width - 8,
                          Scene::Anchor::end,
                          Scene::small_type});
            scene_.add(Scene::Box{
                {lane_names_width, top + 1, x_of(panel.sketch.length) - lane_names_width, lane_height - 2},
                Scene::Ink{}.faded(0.06)});
            for (const auto& bar : bars) draw_bar(bar, top);
            top += lane_height;
        }
    }

    void draw_bar(const analysis::Sketch::Bar& bar, double top) {
        const RoleLook look = look_of(bar.role);
        const double left = x_of(bar.span.start);
        const Scene::Rect rect{left, top + 2, std::max(x_of(bar.span.end) - left, 0.5), lane_height - 4};
        scene_.add(Scene::Box{rect, Scene::Ink{look.colour}});
        roles_.insert(bar.role);
        if (rect.width >= std::min(0.85 * text_width(bar.label, Scene::small_type) + 4, 110.0))
            scene_.write({.at = rect.centre(),
                          .text = bar.label,
                          .room = rect.width - 4,
                          .size = Scene::small_type,
                          .ink = look.label_ink()});
    }

    void draw_axis() {
        const double top = scene_.size.height;
        const Nanos stride(
            std::llround(round_step(std::max(1.0, as_double(longest_) * 110 / scene_.size.width))));
        for (Nanos tick{}; tick <= longest_; tick += stride) {
            scene_.add(Scene::Line{{{x_of(tick), top}, {x_of(tick), top + 4}}, {quiet_ink}});
            if (x_of(tick) < scene_.size.width - 28)
                scene_.write({{x_of(tick), top + 12},
                              tick > Nanos::zero() ? format_duration(tick) : "0",
                              70,
                              Scene::Anchor::middle,
                              Scene::small_type,
                              false,
                              quiet_ink});
        }
        scene_.size.height += 22;
    }

    Scene scene_;
    Nanos longest_{1};
    std::set<analysis::Role> roles_;
};

}  // namespace

std::string title_of(const analysis::Sketch& sketch) {
    return fmt::format(
        "{}, {}{}", sketch.step ? fmt::format("step {}", *sketch.step) : "all the work",
        format_duration(sketch.length),
        sketch.transfers_ahead > 0
            ? fmt::format(" ({} crossed earlier)", counted(sketch.transfers_ahead, "transfer", "transfers"))
            : "");
}

Scene scene_of(const SketchPicture& picture, Scene::Size room) {
    return SketchDrawing(picture, room.width).finish();
}

}  // namespace pinscope::report
