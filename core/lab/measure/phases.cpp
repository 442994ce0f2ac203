#include "core/lab/measure/phases.hpp"

#include <cmath>
#include <utility>

namespace pinscope::measure {

lab::Phases split_phases(const cuda::Context& context, Nanos whole, std::array<bool, 3> present,
                         const std::function<void(const Marks*)>& run) {
    std::array<double, 3> lengths{};
    if (std::ranges::count(present, true) == 1) {
        std::ranges::copy(present, lengths.begin());
    } else {
        const Marks marks;
        const std::array ends{&marks.uploaded, &marks.computed, &marks.downloaded};
        std::array<std::vector<Nanos>, 3> samples;
        const auto passes =
            std::clamp<Nanos::rep>(std::chrono::milliseconds(10) / std::max(whole, Nanos(1)), 1, 15);
        for (auto pass = passes; pass > 0; --pass) {
            run(&marks);
            context.synchronize();
            Nanos reached{};
            for (std::size_t phase = 0; phase < ends.size(); ++phase) {
                const Nanos end =
                    present.at(phase) ? std::max(reached, ends.at(phase)->time_since(marks.start)) : reached;
                samples.at(phase).push_back(end - std::exchange(reached, end));
            }
        }
        std::ranges::transform(samples, lengths.begin(),
                               [](const auto& times) { return as_double(lab::summarise(times).median); });
    }
    const double total = std::max(1.0, lengths[0] + lengths[1] + lengths[2]);
    const auto up_to = [&](double length) { return Nanos(std::llround(as_double(whole) * length / total)); };
    return {.upload = up_to(lengths[0]),
            .kernel = up_to(lengths[0] + lengths[1]) - up_to(lengths[0]),
            .download = up_to(total) - up_to(lengths[0] + lengths[1])};
}

}  // namespace pinscope::measure
