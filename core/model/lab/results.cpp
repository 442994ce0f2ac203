#include "core/model/lab/results.hpp"

#include <algorithm>

namespace pinscope::lab {
namespace {

struct Apply {
    Run* run;

    void operator()(const RunStart& start) const {
        run->start = start;
        run->end = {};
    }
    void operator()(const Point& point) const {
        forget_skip(point.asked);
        const auto earlier = std::ranges::find(run->points, point.asked, &Point::asked);
        if (earlier != run->points.end()) {
            *earlier = point;
        } else {
            run->points.push_back(point);
        }
    }
    void operator()(const Skip& skip) const {
        forget_skip(skip.asked);
        run->skips.push_back(skip);
    }
    void operator()(const Note& note) const {
        if (std::ranges::find(run->notes, note.text) == run->notes.end()) run->notes.push_back(note.text);
    }
    void operator()(const KernelFacts& facts) const { run->kernels.push_back(facts); }
    void operator()(const RunEnd& end) const { run->end = end; }

    void forget_skip(const Case& asked) const {
        std::erase_if(run->skips, [&](const Skip& skip) { return skip.asked == asked; });
    }
};

}  // namespace

void Run::apply(const Message& message) {
    std::visit(Apply{this}, message);
}

std::vector<Message> Run::messages() const {
    std::vector<Message> all{start};
    for (const auto& note : notes) all.emplace_back(Note{note});
    all.insert(all.end(), kernels.begin(), kernels.end());
    all.insert(all.end(), points.begin(), points.end());
    all.insert(all.end(), skips.begin(), skips.end());
    if (end.outcome != Outcome::cut_off) all.emplace_back(end);
    return all;
}

}  // namespace pinscope::lab
