// The part of Inquiry that decides which fixes are worth a finding, and what each may promise.
#include <set>

#include "core/analysis/findings/inquiry.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;

/// A fix must gain one part in so many of the time in which its fault occurs: less is within a run's noise.
constexpr int worthwhile_part = 20;
/// Lines of one loop that reach that together are one fault. Each must still gain one part in so many.
constexpr int contributing_part = 50;
/// Each round drops fixes, and so changes what the rest gain. After these, little is left to change.
constexpr int most_rounds = 3;

std::string_view why_at_most(UnseenLimit limit) {
    switch (limit) {
        case UnseenLimit::calls:
            return "the trace has no calls for these copies, so it assumes that the program waited for them";
        case UnseenLimit::kernels: return "kernels were not recorded, and may take the time over";
        case UnseenLimit::ranks:
            return "ranks wait for one another in collectives, and the slowest sets the pace";
        case UnseenLimit::loader:
            return "the data loader's workers keep up now, and the trace does not show how much faster they "
                   "could go";
        case UnseenLimit::host_waits: return "the host also waits for something that the trace does not show";
        case UnseenLimit::host_gaps:
            return "the trace does not show whether the host worked between its calls, or waited for input";
        case UnseenLimit::unknown_time:
            return "the trace does not explain a good part of the time, which may be another process's";
        case UnseenLimit::stream_order: return "the trace does not show which streams wait for which";
        case UnseenLimit::other_work:
            return "another process, or work on another GPU, would go on for longer";
        case UnseenLimit::next_input:
            return "the host waits between rounds, and may need one's result to make the next one's input";
    }
    return {};
}

Nanos times(Nanos time, double factor) {
    return std::chrono::duration_cast<Nanos>(time * factor);
}

/// Where a launch costs nearly what the read that it replaces did, their difference swings from host to host,
/// so the fault is judged by what it costs. A fifth of that must be left, or another limit has taken it over.
Nanos before_replacements(Nanos gain, Nanos replacements) {
    return std::min(gain + replacements, 5 * gain);
}

std::uint64_t steps_to_pay(Nanos cost, Nanos per_step) {
    return static_cast<std::uint64_t>((cost + per_step - 1ns) / per_step);
}

}  // namespace

bool Inquiry::matters(Nanos saving, Nanos stretch) const {
    return saving >= least_saving_ && saving >= stretch / worthwhile_part;
}

bool Inquiry::pays(Nanos gain, const Worth& worth) const {
    // What happens once, before or after the steps, must be worth something beside them.
    if (schedule.steps && worth.in_steps == 0 &&
        gain - worth.cost < std::min<Nanos>(working_time_ / 100, 250ms))
        return false;
    // A profiler's window on a longer run shows only a few of the steps that repay the cost.
    const bool may_go_on = subject.recording.start.is_partial() || !subject.recording.end;
    return matters(gain - worth.cost, worth.stretch) ||
           (may_go_on && worth.in_steps > 0.5 && matters(gain, worth.stretch) &&
            gain - worth.cost >= least_saving_);
}

Inquiry::Worth Inquiry::worth_of(const Candidate& candidate) const {
    Worth worth;
    Nanos in_steps{};
    std::map<trace::Id<trace::Process>, trace::Span> lives;
    const auto add = [&](trace::Id<trace::Process> process, trace::Span span, Nanos gain) {
        trace::Span& life = lives.try_emplace(process, span).first->second;
        life = {std::min(life.start, span.start), std::max(life.end, span.end)};
        worth.most_gain += gain;
        if (schedule.steps && schedule.steps->is_steady(span.start)) in_steps += gain;
    };
    for (const Cut& cut : candidate.edits.cuts)
        add(trace.threads[cut.thread].process, cut.span, cut.span.duration());
    for (const CopyEdit& edit : candidate.edits.copies) {
        const CopyFacts& facts = subject.copies[edit.copy];
        const trace::Span copy = trace.copies[edit.copy].span;
        const Nanos own =
            std::max(facts.split.total() - (edit.blocks ? facts.split.waiting : 0ns), copy.duration());
        add(facts.process, {facts.held.start, std::max(facts.held.end, copy.end)},
            std::max(own - (edit.blocks ? edit.device_time : 0ns), 0ns));
    }
    if (worth.most_gain > 0ns) worth.in_steps = as_double(in_steps) / as_double(worth.most_gain);

    AddressRanges together;
    Nanos apart{};
    std::set<std::uint32_t> ranks;
    for (const auto& [process, life] : lives) {
        together.add(static_cast<std::uint64_t>(life.start.count()),
                     static_cast<std::uint64_t>(life.end.count()));
        apart += life.duration();
        if (const auto rank = trace.processes[process].rank) ranks.insert(*rank);
    }
    // Ranks run side by side even if their files' clocks say otherwise.
    if (lives.size() > 1 && apart > 0ns)
        worth.on_the_wall = ranks.size() > 1 ? 1.0 / static_cast<double>(ranks.size())
                                             : together.total().as_double() / as_double(apart);
    worth.stretch = times(candidate.stretch, worth.on_the_wall);
    worth.whole_cost = times(candidate.cost, worth.on_the_wall);
    worth.cost =
        times(worth.whole_cost, subject.recording.selection ? subject.recording.selection->share : 1);
    return worth;
}

std::optional<Nanos> Inquiry::per_step(Nanos gain, const Worth& worth) const {
    if (!schedule.steps) return std::nullopt;
    const Nanos each = times(gain, worth.in_steps) / std::ssize(schedule.steps->steady());
    return each > 0ns ? std::optional(each) : std::nullopt;
}

void Inquiry::say_why_not(const Candidate& candidate, const Worth& worth, Nanos gain) {
    if (candidate.price.empty()) return;
    if (pays(gain + worth.cost, worth)) {
        const auto each = per_step(gain, worth);
        findings.notes.push_back(
            {"fix-too-dear", candidate.finding.site,
             fmt::format("Leave this memory pageable: pinning would gain at most {}, which after its cost is "
                         "too small a "
                         "part of the run. {}{}",
                         format_duration(gain), candidate.price,
                         each ? fmt::format(" In a longer run it would pay after {}.",
                                            counted(steps_to_pay(worth.whole_cost, *each), "step", "steps"))
                              : "")});
    } else if (const Nanos spared = times(worth.most_gain, worth.on_the_wall); pays(spared, worth)) {
        findings.notes.push_back({"gain-taken-over", candidate.finding.site,
                                  fmt::format("Pinning would shorten these copies by {}, but the run {}: {}.",
                                              format_duration(spared),
                                              gain >= 1ms ? "by only " + format_duration(gain) : "not at all",
                                              is_paced_ ? "it would wait that much longer for its input"
                                                        : "other work goes on beside them")});
    }
}

std::vector<bool> Inquiry::which_pay(std::span<const std::pair<Nanos, Worth>> open) const {
    const auto contributes = [&](Nanos gain, const Worth& worth) {
        return worth.in_steps > 0.5 &&
               gain - worth.cost >= std::max(least_saving_, worth.stretch / contributing_part);
    };
    Nanos together{};
    for (const auto& [gain, worth] : open) together += contributes(gain, worth) ? gain - worth.cost : 0ns;
    std::vector<bool> passes;
    passes.reserve(open.size());
    for (const auto& [gain, worth] : open)
        passes.push_back(pays(gain, worth) || (contributes(gain, worth) && matters(together, worth.stretch)));
    return passes;
}

// A fix must also pay with the GPU to itself, or its finding would come and go with the neighbours.
std::vector<bool> Inquiry::which_pay(std::span<const std::pair<Candidate, Worth>> open,
                                     const Savings::Shares& shares) const {
    const auto which_pay_with = [&](double gain_left, double time_left) {
        std::vector<std::pair<Nanos, Worth>> gains;
        gains.reserve(open.size());
        for (std::size_t at = 0; at < open.size(); ++at) {
            Worth worth = open[at].second;
            worth.stretch = times(worth.stretch, time_left);
            gains.emplace_back(before_replacements(times(shares.gains[at], gain_left),
                                                   times(open[at].first.replacements, worth.on_the_wall)),
                               worth);
        }
        return which_pay(gains);
    };
    std::vector<bool> passes = which_pay_with(1, 1);
    const std::vector<bool> passes_alone = which_pay_with(shares.prompt_gain, shares.prompt_time);
    for (std::size_t at = 0; at < open.size(); ++at) passes[at] = passes[at] && passes_alone[at];
    return passes;
}

void Inquiry::weigh(std::vector<Candidate> candidates) {
    std::vector<std::pair<Candidate, Worth>> open;
    for (Candidate& candidate : candidates) {
        const Worth worth = worth_of(candidate);
        if (worth.most_gain >= std::max(least_saving_, worth.stretch / contributing_part))
            open.emplace_back(std::move(candidate), worth);
    }
    for (int round = 1; !open.empty(); ++round) {
        std::vector<Savings::Fix> fixes;
        fixes.reserve(open.size());
        for (auto& [candidate, worth] : open) fixes.push_back({&candidate.edits, worth.most_gain});
        const Savings::Shares shares = savings_.share_out(fixes);
        const std::vector<bool> passes = which_pay(open, shares);
        const bool is_settled = round == most_rounds || std::ranges::count(passes, false) == 0;
        if (is_settled) savings_.accept(fixes);
        decltype(open) kept;
        for (std::size_t at = 0; at < open.size(); ++at) {
            auto& [candidate, worth] = open[at];
            if (!passes[at]) {
                say_why_not(candidate, worth, times(shares.gains[at], shares.prompt_gain));
            } else if (is_settled) {
                if (!candidate.limit) candidate.limit = shares.limit;
                report_saving(std::move(candidate), worth, shares.gains[at]);
            } else {
                kept.push_back(std::move(open[at]));
            }
        }
        open = std::move(kept);
    }
}

void Inquiry::report_at_most(Candidate candidate, Nanos likely, Nanos most) {
    const Worth worth = worth_of(candidate);
    if (pays(times(likely, worth.on_the_wall), worth))
        report_saving(std::move(candidate), worth, times(most, worth.on_the_wall));
}

void Inquiry::report_saving(Candidate candidate, const Worth& worth, Nanos gain) {
    Finding& finding = candidate.finding;
    finding.saving = gain - worth.cost;
    finding.limit = candidate.limit;
    finding.saving_per_step = per_step(gain, worth);
    finding.evidence.push_back(fmt::format(
        "The saving is {:.0f}% of the {} in which this occurs.",
        std::min(100.0, 100 * as_double(*finding.saving) / as_double(std::max(worth.stretch, 1ns))),
        format_duration(worth.stretch)));
    if (finding.saving_per_step) {
        finding.break_even_steps = steps_to_pay(worth.whole_cost, *finding.saving_per_step);
        finding.evidence.push_back(fmt::format("A step gains {}{}{}.", finding.limit ? "at most " : "",
                                               format_duration(*finding.saving_per_step),
                                               worth.whole_cost > 0ns
                                                   ? ", so the pinning pays for itself after " +
                                                         counted(*finding.break_even_steps, "step", "steps")
                                                   : ""));
    }
    if (finding.limit)
        finding.evidence.push_back(fmt::format("It is an upper bound: {}.", why_at_most(*finding.limit)));
    report(std::move(finding), candidate.copies);
}

}  // namespace pinscope::analysis
