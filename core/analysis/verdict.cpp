#include "core/analysis/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using lab::Mode;
using Points = std::vector<const lab::Point*>;

/// Two sweeps can differ by this much, so a smaller lead is not one.
constexpr double least_lead = 0.03;

Nanos median_of(const lab::Point* point) {
    return point->pass.median;
}

/// The fastest mode and those level with it, in order of preference.
std::vector<std::string> front_runners(const Points& points) {
    const lab::Point& fastest = *std::ranges::min(points, {}, median_of);
    std::vector<std::string> modes;
    for (const auto* point : points) {
        if (!is_clearly_faster(fastest, *point)) modes.push_back(point->asked.mode_label());
    }
    return modes;
}

/// As few changes of winner as the measurements allow, so that noise among equals is not reported as one.
std::vector<Lead> find_leads(const std::map<Bytes, Points>& by_size) {
    std::vector<Lead> leads;
    std::vector<std::string> still_in_front;
    for (const auto& [size, points] : std::views::reverse(by_size)) {
        const auto in_front = front_runners(points);
        std::erase_if(still_in_front,
                      [&](const auto& mode) { return std::ranges::count(in_front, mode) == 0; });
        if (still_in_front.empty()) {
            still_in_front = in_front;
            leads.push_back({.to = size});
        }
        leads.back().mode = still_in_front.front();
        leads.back().from = size;
    }
    std::ranges::reverse(leads);
    return leads;
}

const lab::Point* find_mode(const Points& points, Mode mode) {
    const auto found =
        std::ranges::find(points, mode, [](const lab::Point* point) { return point->asked.mode; });
    return found != points.end() ? *found : nullptr;
}

std::vector<Payback> find_paybacks(const Points& points, const std::string& winner) {
    const auto* pageable = find_mode(points, Mode::pageable);
    std::vector<Payback> paybacks;
    for (const auto* point : points) {
        const Mode mode = point->asked.mode;
        const bool pins = mode != Mode::pageable && mode != Mode::pooled && mode != Mode::staged;
        const bool is_of_interest =
            mode == Mode::pinned || mode == Mode::registered || point->asked.mode_label() == winner;
        if (pageable == nullptr || !pins || !is_of_interest) continue;
        Payback& payback = paybacks.emplace_back(Payback{.mode = point->asked.mode_label()});
        if (!is_clearly_faster(*point, *pageable)) continue;
        const double reuses = as_double(point->pinning - pageable->pinning) /
                              as_double(pageable->pass.median - point->pass.median);
        payback.reuses = static_cast<std::uint64_t>(std::max(1.0, std::ceil(reuses)));
    }
    return paybacks;
}

std::string write_headline(const Verdict& verdict, const Points& points) {
    const auto& winner = **std::ranges::find(points, verdict.winner,
                                             [](const auto* point) { return point->asked.mode_label(); });
    const std::string opening = fmt::format("At {}, {}", format_bytes(verdict.size), verdict.winner);
    if (points.size() == 1) {
        return fmt::format("{} takes {}: {} GB/s.", opening, format_duration(winner.pass.median),
                           format_number(gb_per_s(winner.payload, winner.pass.median).value_or(NAN)));
    }
    const auto* pageable = find_mode(points, Mode::pageable);
    const bool beats_pageable = pageable != nullptr && is_clearly_faster(winner, *pageable);
    const lab::Point& loser = beats_pageable ? *pageable : *std::ranges::max(points, {}, median_of);
    if (!is_clearly_faster(winner, loser)) {
        return fmt::format("At {}, no mode is clearly the fastest: each takes about {}.",
                           format_bytes(verdict.size), format_duration(winner.pass.median));
    }
    const double ratio = as_double(loser.pass.median) / as_double(winner.pass.median);
    return fmt::format("{} wins: {:.{}f}x as fast as {}.", opening, ratio, ratio < 2 ? 2 : 1,
                       loser.asked.mode_label());
}

std::string describe_leads(const std::vector<Lead>& leads) {
    if (leads.size() == 1) return fmt::format("No mode beats {} at any size.", leads.front().mode);
    std::vector<std::string> parts;
    parts.reserve(leads.size());
    for (const Lead& lead : leads) {
        parts.push_back(&lead == &leads.front()
                            ? fmt::format("{} up to {}", lead.mode, format_bytes(lead.to))
                            : fmt::format("{} from {}", lead.mode, format_bytes(lead.from)));
    }
    return fmt::format("The winner changes with size: {}.", join(parts, ", "));
}

std::string describe_paybacks(const std::vector<Payback>& paybacks) {
    std::vector<std::string> paying;
    for (const auto& [mode, reuses] : paybacks) {
        if (reuses) paying.push_back(fmt::format("{} ({})", counted(*reuses, "use", "uses"), mode));
    }
    if (paying.empty()) return "Pinning never pays for itself at this size.";
    return fmt::format("Pinning pays for itself after {}.", join(paying, ", "));
}

std::string write_detail(const Verdict& verdict, bool has_many_sizes, std::size_t modes) {
    std::vector<std::string> sentences;
    if (!verdict.level_with_winner.empty() && verdict.level_with_winner.size() + 1 < modes) {
        sentences.push_back(fmt::format("Level with it: {}.", join_as_prose(verdict.level_with_winner)));
    }
    if (has_many_sizes && modes > 1) sentences.push_back(describe_leads(verdict.leads));
    if (!verdict.paybacks.empty()) sentences.push_back(describe_paybacks(verdict.paybacks));
    return join(sentences, " ");
}

}  // namespace

bool is_clearly_faster(const lab::Point& one, const lab::Point& other) {
    const double margin = std::max(least_lead, 2 * std::hypot(one.pass.noise(), other.pass.noise()));
    return as_double(other.pass.median) > as_double(one.pass.median) * (1 + margin);
}

std::optional<Verdict> judge(std::span<const lab::Point* const> points, std::optional<Bytes> size) {
    std::map<Bytes, Points> by_size;
    for (const auto* point : points) {
        if (!point->wrong_result) by_size[point->asked.size].push_back(point);
    }
    if (by_size.empty()) return std::nullopt;
    for (auto& [unused, at_size] : by_size) {
        std::ranges::stable_sort(at_size, {}, [](const lab::Point* point) { return point->asked.mode; });
    }

    Verdict verdict{.kernel = points.front()->asked.kernel,
                    .size = size && by_size.contains(*size) ? *size : by_size.rbegin()->first,
                    .leads = find_leads(by_size)};
    const Points& at_size = by_size.at(verdict.size);
    verdict.winner = std::ranges::lower_bound(verdict.leads, verdict.size, {}, &Lead::to)->mode;
    verdict.level_with_winner = front_runners(at_size);
    std::erase(verdict.level_with_winner, verdict.winner);
    verdict.paybacks = find_paybacks(at_size, verdict.winner);
    verdict.headline = write_headline(verdict, at_size);
    verdict.detail = write_detail(verdict, by_size.size() > 1, at_size.size());
    return verdict;
}

}  // namespace pinscope::analysis
