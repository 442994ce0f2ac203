#include "core/report/pictures/step_strip.hpp"

#include <fmt/format.h>

#include "core/analysis/steps/slow_steps.hpp"
#include "core/report/pictures/roles.hpp"

namespace pinscope::report {
namespace {

constexpr double least_strip_width = 280;
constexpr double strip_scale_width = 56;
constexpr double narrowest_column = 4;
constexpr double widest_column = 36;

void draw_column(Scene& scene, const StepStrip& strip, std::size_t step, Scene::Rect rect) {
    using analysis::Role;
    const std::size_t warm_up = strip.steps->warm_up;
    if (step < warm_up || !strip.path)
        return scene.add(
            Scene::Box{rect, Scene::Ink{look_of(step < warm_up ? Role::warm_up : Role::step).colour}});
    const analysis::TimeParts& parts = strip.path->steps.at(step - warm_up);
    double bottom = rect.bottom();
    for (const auto part : analysis::all_parts) {
        const double height = rect.height * as_double(parts[part]) / std::max(as_double(parts.total()), 1.0);
        bottom -= height;
        if (height > 0.05)
            scene.add(Scene::Box{{rect.x, bottom, rect.width, height},
                                 Scene::Ink{look_of(analysis::role_of(part)).colour}});
    }
}

}  // namespace

StepStrip strip_of(const analysis::RecordingAnalysis& recording) {
    return {recording.steps->warm_up > 0 ? "Each step's time, with warm-up in grey and cut to the scale"
                                         : "Each step's time",
            std::make_shared<const analysis::Steps>(*recording.steps),
            recording.budget ? recording.budget->path : nullptr};
}

std::vector<std::size_t> columns_of(const StepStrip& strip, double width) {
    const auto& all = strip.steps->all;
    const auto room =
        static_cast<std::size_t>((std::max(width, least_strip_width) - strip_scale_width) / narrowest_column);
    std::vector<std::size_t> columns(std::min(all.size(), room));
    for (std::size_t step = all.size(); step-- > 0;) {
        std::size_t& longest = columns[step * columns.size() / all.size()];
        if (longest == 0 || all[step].span.duration() >= all[longest].span.duration()) longest = step;
    }
    return columns;
}

Scene scene_of(const StepStrip& strip, Scene::Size room) {
    const analysis::Steps& steps = *strip.steps;
    Scene scene{{std::max(room.width, least_strip_width), strip.height}, strip.title};
    const auto columns = columns_of(strip, room.width);
    const double pitch = std::min(
        (scene.size.width - strip_scale_width - 2) / static_cast<double>(columns.size()), widest_column);
    const double top = 7;
    const double base = strip.height - 14;
    // Warm-up may dwarf all the rest, and is cut to the longest steady step.
    const Nanos longest = std::ranges::max(steps.steady(), {}, [](const auto& it) {
                              return it.span.duration();
                          }).span.duration();
    const Nanos slow = analysis::slow_from(steps);
    const auto write = [&](Scene::Point at, const std::string& words, Scene::Anchor anchor) {
        scene.write({at, words, 90, anchor, Scene::small_type, false, quiet_ink});
    };
    write({strip_scale_width - 4, top + 1}, format_duration(longest), Scene::Anchor::end);
    write({strip_scale_width - 4, base + 7}, "step", Scene::Anchor::end);
    double x = strip_scale_width;
    double free_from = 0;
    for (const std::size_t step : columns) {
        const Nanos time = steps.all[step].span.duration();
        const double height =
            std::max(1.0, (base - top) * std::min(1.0, as_double(time) / std::max(as_double(longest), 1.0)));
        const double middle = x + pitch / 2;
        draw_column(scene, strip, step, {x + 0.5, base - height, pitch - 1, height});
        const bool is_slow = step >= steps.warm_up && time > slow;
        if (is_slow)
            scene.add(Scene::Polygon{{{middle - 3, base - height - 6},
                                      {middle + 3, base - height - 6},
                                      {middle, base - height - 1}},
                                     {look_of(analysis::Role::slow_step).colour}});
        const std::string number = std::to_string(steps.first_number + step);
        const double half = text_width(number, Scene::small_type) / 2;
        const bool is_round =
            columns.size() < steps.all.size() || pitch > 24 || (steps.first_number + step) % 5 == 0;
        if (is_round && middle - half >= free_from && middle + half < scene.size.width) {
            write({middle, base + 7}, number, Scene::Anchor::middle);
            free_from = middle + 3 * half + 6;
        }
        const char* if_slow = is_slow ? ", slow" : "";
        scene.targets.push_back({{x, 1, pitch, base},
                                 fmt::format("step {}: {}{}", number, format_duration(time),
                                             step < steps.warm_up ? ", warm-up" : if_slow)});
        x += pitch;
    }
    scene.spoken += fmt::format(". The median takes {}, and the longest steady one {}",
                                format_duration(steps.median()), format_duration(longest));
    return scene;
}

}  // namespace pinscope::report
