#include "core/lab/plan/batches.hpp"

#include <map>
#include <span>

#include "core/model/lab/sampling.hpp"

namespace pinscope::lab {
namespace {

/// The sum of a batch's sizes. None of its points is reported until its end.
constexpr Bytes largest_batch = 384_MiB;

bool can_be_held(const Batch& batch, const Room& room, Bytes staging_ring) {
    std::map<Bytes, Footprint> by_size;
    for (const Case& asked : batch.cases)
        by_size[asked.size] = by_size[asked.size].beside(Footprint::of(asked, staging_ring));
    Footprint whole;
    Bytes sizes;
    for (const auto& [size, need] : by_size) {
        sizes += size;
        for (unsigned copy = 0; copy < batch.copies_of(size); ++copy) whole += need;
    }
    return sizes <= largest_batch && !why_it_does_not_fit(whole, room);
}

}  // namespace

std::vector<Batch> batches_of(const Plan& plan, const Room& room, Bytes staging_ring) {
    const std::vector<Case> cases = plan.cases();
    std::vector<Batch> batches;
    for (std::size_t first = 0; first < cases.size(); first += plan.modes.size()) {
        const auto modes = std::span(cases).subspan(first, plan.modes.size());
        Batch alone{.cases = {modes.begin(), modes.end()}, .has_copies = true};
        // A user's kernel may fault, and take the batch with it. Other sizes would empty the CPU's caches.
        alone.has_copies = !plan.own && modes.front().size >= std::max(disturbed_from, plan.cached_below) &&
                           can_be_held(alone, room, staging_ring);
        if (alone.has_copies && !batches.empty() && batches.back().has_copies &&
            batches.back().cases.front().kernel == modes.front().kernel) {
            Batch joined = batches.back();
            joined.cases.insert(joined.cases.end(), modes.begin(), modes.end());
            if (can_be_held(joined, room, staging_ring)) {
                batches.back() = std::move(joined);
                continue;
            }
        }
        batches.push_back(std::move(alone));
    }
    return batches;
}

}  // namespace pinscope::lab
