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
/// Where the CPU copies, the rate follows what else its cores and caches have to do.
constexpr double least_lead_with_cpu_copies = 0.08;
/// For seconds on end, a busy host can slow the copy engine by this much and leave a kernel's reads alone.
constexpr double least_lead_of_zero_copy = 0.12;
/// A kernel's own time is that of the one pass that was traced.
constexpr double least_lead_of_one_pass = 0.25;
/// The cost of a call differs by this much from process to process.
constexpr Nanos least_gain = std::chrono::nanoseconds(700);

bool is_judged_by_kernel(const lab::Point& point) {
    return access_of(point) != nullptr && access_of(point)->leaves_out_copies;
}

bool has_cpu_copies(const lab::Point& point) {
    return lab::is_copied_by_cpu(point.asked.mode) || lab::is_copied_by_cpu(point.asked.output_mode());
}

bool is_zero_copy_against_copy(const lab::Point& one, const lab::Point& other) {
    const auto spares_a_copy = [](Mode mine, Mode theirs) {
        return lab::is_zero_copy(mine) && !lab::is_zero_copy(theirs);
    };
    return one.asked.size >= lab::disturbed_from &&
           (spares_a_copy(one.asked.mode, other.asked.mode) ||
            spares_a_copy(one.asked.output_mode(), other.asked.output_mode()));
}

double least_lead_of(const lab::Point& one, const lab::Point& other) {
    if (is_zero_copy_against_copy(one, other)) return least_lead_of_zero_copy;
    return has_cpu_copies(one) || has_cpu_copies(other) ? least_lead_with_cpu_copies : least_lead;
}

bool leads_by(double share, Nanos one, Nanos other) {
    return as_double(other) > as_double(one) * (1 + share) && other - one > least_gain;
}

const lab::Point& fastest_of(const Points& points) {
    return *std::ranges::min(points, {}, [](const lab::Point* point) { return judged_time(*point); });
}

const std::string& leader_at(const std::vector<Lead>& leads, Bytes size) {
    return std::ranges::lower_bound(leads, size, {}, &Lead::to)->mode;
}

/// The mode is among them.
const lab::Point& point_in(const Points& points, const std::string& mode) {
    return **std::ranges::find(points, mode, [](const auto* point) { return point->asked.mode_label(); });
}

/// The fastest mode and those level with it, in order of preference.
std::vector<std::string> front_runners(const Points& points) {
    const lab::Point& fastest = fastest_of(points);
    std::vector<std::string> modes;
    for (const auto* point : points) {
        if (!beats(fastest, *point)) modes.push_back(point->asked.mode_label());
    }
    return modes;
}

/// Whether the mode is in front, and more than a little faster than the other, though that is not beaten.
bool is_ahead_of(const Points& points, const std::string& mode, const std::string& other) {
    return std::ranges::count(front_runners(points), mode) > 0 &&
           leads_by(least_lead, judged_time(point_in(points, mode)), judged_time(point_in(points, other)));
}

/// Between two leads lie sizes where both modes are level, and those go to the faster.
void place_changes(std::vector<Lead>& leads, const std::map<Bytes, Points>& by_size) {
    for (std::size_t index = 1; index < leads.size(); ++index) {
        Lead& below = leads[index - 1];
        Lead& above = leads[index];
        while (above.from < above.to && is_ahead_of(by_size.at(above.from), below.mode, above.mode)) {
            below.to = above.from;
            above.from = by_size.upper_bound(above.from)->first;
        }
    }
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
    place_changes(leads, by_size);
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
        const bool is_of_interest = mode == Mode::pinned || mode == Mode::registered ||
                                    mode == Mode::mapped || point->asked.mode_label() == winner;
        if (pageable == nullptr || !pins || !is_of_interest) continue;
        paybacks.push_back({point->asked.mode_label(), reuses_to_pay(*point, *pageable)});
    }
    return paybacks;
}

/// Pageable, or else the slowest. Not all are level.
const lab::Point* loser_among(const Points& points, const Verdict& verdict) {
    const auto has_lost = [&](const lab::Point* point) {
        return point != nullptr && point->asked.mode_label() != verdict.winner &&
               std::ranges::count(verdict.level_with_winner, point->asked.mode_label()) == 0;
    };
    if (const auto* pageable = find_mode(points, Mode::pageable); has_lost(pageable)) return pageable;
    return std::ranges::max(points, {},
                            [&](const auto* it) { return has_lost(it) ? judged_time(*it) : Nanos::min(); });
}

/// More are counted in the headline, and named after it.
constexpr std::size_t most_named_level = 2;

std::string name_winners(const Verdict& verdict) {
    std::vector<std::string> names = verdict.level_with_winner;
    if (names.empty()) return verdict.winner + " wins";
    if (names.size() > most_named_level) names = {fmt::format("{} other modes", names.size())};
    names.insert(names.begin(), verdict.winner);
    return join_as_prose(names) + " are level";
}

std::string write_headline(const Verdict& verdict, const Points& points) {
    const lab::Point& winner = point_in(points, verdict.winner);
    const std::string opening = "At " + format_bytes(verdict.size);
    const auto* access = access_of(winner);
    const auto time = [&](const lab::Point& point) {
        return access != nullptr ? format_nanoseconds(*time_per_access(point))
                                 : format_duration(point.pass.median);
    };
    const std::string each = access != nullptr ? fmt::format(" a {}", access->name) : "";
    if (points.size() == 1 && access != nullptr)
        return fmt::format("{}, {} takes {}{}.", opening, verdict.winner, time(winner), each);
    if (points.size() == 1) {
        return fmt::format("{}, {} takes {}: {} GB/s.", opening, verdict.winner, time(winner),
                           format_number(gb_per_s(winner.payload, winner.pass.median).value_or(NAN)));
    }
    if (!verdict.lead)
        return fmt::format("{}, no mode is clearly the fastest: they are level, at about {}{}.", opening,
                           time(winner), each);
    const lab::Point& loser = *loser_among(points, verdict);
    if (access != nullptr)
        return fmt::format("{}, {}: {}{}, against {} for {}.", opening, name_winners(verdict), time(winner),
                           each, time(loser), loser.asked.mode_label());
    return fmt::format("{}, {}: {} as fast as {}.", opening, name_winners(verdict),
                       format_factor(*verdict.lead), loser.asked.mode_label());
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

/// Or a reader would take it for a slip that the shorter bar has not won.
std::optional<std::string> describe_slight_lead(const Verdict& verdict,
                                                const std::map<Bytes, Points>& by_size) {
    for (const auto& [size, points] : std::views::reverse(by_size)) {
        const lab::Point& winner = point_in(points, leader_at(verdict.leads, size));
        const lab::Point& fastest = fastest_of(points);
        const double lead = as_double(judged_time(winner)) / as_double(judged_time(fastest)) - 1;
        if (is_zero_copy_against_copy(fastest, winner) && lead > least_lead &&
            lead <= least_lead_of_zero_copy)
            return fmt::format(
                "At {}, {} was {:.0f}% faster, which a busy host can cause: zero-copy must lead by {:.0f}%.",
                format_bytes(size), fastest.asked.mode_label(), 100 * lead, 100 * least_lead_of_zero_copy);
    }
    return std::nullopt;
}

std::string describe_rivals(const Verdict& verdict, const std::map<Bytes, Points>& by_size) {
    std::vector<std::string> sentences;
    if (verdict.level_with_winner.size() > most_named_level && verdict.lead) {
        sentences.push_back(fmt::format("Level with it: {}.", join_as_prose(verdict.level_with_winner)));
    }
    if (by_size.size() > 1 && by_size.at(verdict.size).size() > 1)
        sentences.push_back(describe_leads(verdict.leads));
    if (const auto slight = describe_slight_lead(verdict, by_size)) sentences.push_back(*slight);
    return join(sentences, " ");
}

}  // namespace

std::string Verdict::detail() const {
    return std::string(trim(on_rivals + ' ' + on_pinning));
}

const kernels::Access* access_of(const lab::Point& point) {
    const auto* kernel = kernels::find(point.asked.kernel);
    return kernel != nullptr && kernel->access ? &*kernel->access : nullptr;
}

Nanos judged_time(const lab::Point& point) {
    if (!is_judged_by_kernel(point)) return point.pass.median;
    if (!point.traced || point.traced->trace.launches.empty()) return std::max(point.phases.kernel, Nanos(1));
    Nanos sum{};
    for (const auto& launch : point.traced->trace.launches) sum += launch.span.duration();
    return std::max(sum, Nanos(1));
}

std::optional<double> time_per_access(const lab::Point& point) {
    const auto* access = access_of(point);
    if (access == nullptr) return std::nullopt;
    return as_double(judged_time(point)) /
           static_cast<double>(access->count(divide_up(point.asked.size.count, sizeof(kernels::Word))));
}

std::optional<std::uint64_t> reuses_to_pay(const lab::Point& point, const lab::Point& pageable) {
    if (!is_clearly_faster(point, pageable)) return std::nullopt;
    const double reuses =
        as_double(point.pinning - pageable.pinning) / as_double(pageable.pass.median - point.pass.median);
    return static_cast<std::uint64_t>(std::max(1.0, std::ceil(reuses)));
}

bool beats(const lab::Point& one, const lab::Point& other) {
    return is_judged_by_kernel(one) ? leads_by(least_lead_of_one_pass, judged_time(one), judged_time(other))
                                    : is_clearly_faster(one, other);
}

bool is_clearly_faster(const lab::Point& one, const lab::Point& other) {
    return leads_by(least_lead_of(one, other), one.pass.median, other.pass.median) &&
           leads_by(3 * std::hypot(one.noise(), other.noise()), one.pass.median, other.pass.median);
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
    verdict.winner = leader_at(verdict.leads, verdict.size);
    verdict.level_with_winner = front_runners(at_size);
    std::erase(verdict.level_with_winner, verdict.winner);
    verdict.paybacks = find_paybacks(at_size, verdict.winner);
    if (verdict.level_with_winner.size() + 1 < at_size.size()) {
        const lab::Point& loser = *loser_among(at_size, verdict);
        verdict.lead =
            as_double(judged_time(loser)) / as_double(judged_time(point_in(at_size, verdict.winner)));
        verdict.lead_over = loser.asked.mode_label();
    }
    verdict.headline = write_headline(verdict, at_size);
    verdict.on_rivals = describe_rivals(verdict, by_size);
    if (is_judged_by_kernel(*at_size.front()))
        verdict.on_rivals =
            "This is the kernel's time alone. After a copy, which is left out, it reads GPU memory; mapped, "
            "each read is a round trip over the link.";
    if (!verdict.paybacks.empty()) verdict.on_pinning = describe_paybacks(verdict.paybacks);
    return verdict;
}

}  // namespace pinscope::analysis
