// The part of FindingContext that decides which fixes are worth a finding, and what each may promise.
#include <set>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;

/// A fix must gain one part in so many of the time in which its fault occurs: less is within a run's noise.
constexpr int worthwhile_part = 20;
/// Lines of one loop that reach that together are one fault. Each must still gain one part in so many.
constexpr int contributing_part = 50;
/// Each round drops fixes, and so changes what the rest gain. After these, little is left to change.
constexpr int most_rounds = 3;

/// In the order of UnseenLimit.
constexpr std::array limit_statements{
    "bound-by-calls",      "bound-by-kernels",    "bound-by-ranks",        "bound-by-loader",
    "bound-by-host-waits", "bound-by-host-gaps",  "bound-by-unknown-time", "bound-by-stream-order",
    "bound-by-other-work", "bound-by-next-input", "bound-by-fix-work",     "bound-by-concurrency",
    "bound-by-kernel-time"};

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

bool FindingContext::matters(Nanos saving, Nanos stretch) const {
    return saving >= least_saving_ && saving >= stretch / worthwhile_part;
}

bool FindingContext::pays(Nanos gain, const Worth& worth) const {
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

FindingContext::Worth FindingContext::worth_of(const Candidate& candidate) const {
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
    for (const KernelEdit& edit : candidate.edits.kernels) {
        const trace::Launch& launch = trace.launches[edit.launch];
        const Nanos given = launch.call ? trace.calls[launch.call].span.start : launch.span.start;
        add(trace.streams[launch.stream].process, {given, launch.span.end},
            launch.span.duration() - edit.engine_time);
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

std::optional<Nanos> FindingContext::per_step(Nanos gain, const Worth& worth) const {
    if (!schedule.steps) return std::nullopt;
    const Nanos each = times(gain, worth.in_steps) / std::ssize(schedule.steps->steady());
    return each > 0ns ? std::optional(each) : std::nullopt;
}

void FindingContext::say_why_not(const Candidate& candidate, const Worth& worth, Nanos gain) {
    if (!candidate.price) return;
    if (pays(gain + worth.cost, worth)) {
        Note note{"fix-too-dear",
                  candidate.finding.site,
                  {{"pinning-too-dear", {{"gain", gain}}}, *candidate.price}};
        if (const auto each = per_step(gain, worth))
            note.says.push_back({"pays-in-a-longer-run", {{"steps", steps_to_pay(worth.whole_cost, *each)}}});
        if (candidate.finding.usage.boostable > 0) note.says.push_back({"boost-needs-no-pinning"});
        findings.notes.push_back(std::move(note));
    } else if (const Nanos spared = times(worth.most_gain, worth.on_the_wall); pays(spared, worth)) {
        findings.notes.push_back(
            {"gain-taken-over",
             candidate.finding.site,
             {gain >= 1ms ? Statement{"pinning-gains-little", {{"spared", spared}, {"gain", gain}}}
                          : Statement{"pinning-gains-nothing", {{"spared", spared}}},
              {is_paced_ ? "input-takes-over" : "other-work-takes-over"}}});
    }
}

std::vector<bool> FindingContext::which_pay(std::span<const std::pair<Nanos, Worth>> open) const {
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
std::vector<bool> FindingContext::which_pay(std::span<const std::pair<Candidate, Worth>> open,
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

void FindingContext::estimate_savings(std::vector<Candidate> candidates) {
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

void FindingContext::report_at_most(Candidate candidate, Nanos likely, Nanos most) {
    const Worth worth = worth_of(candidate);
    if (pays(times(likely, worth.on_the_wall), worth))
        report_saving(std::move(candidate), worth, times(most, worth.on_the_wall));
}

void FindingContext::report_saving(Candidate candidate, const Worth& worth, Nanos gain) {
    Finding& finding = candidate.finding;
    finding.saving = gain - worth.cost;
    finding.limit = candidate.limit;
    finding.saving_per_step = per_step(gain, worth);
    const Share share{std::min(1.0, as_double(*finding.saving) / as_double(std::max(worth.stretch, 1ns)))};
    finding.evidence.push_back({"saving-share", {{"share", share}, {"affected", worth.stretch}}});
    if (finding.saving_per_step) {
        finding.break_even_steps = steps_to_pay(worth.whole_cost, *finding.saving_per_step);
        const Fact gain_of_a_step{"gain", *finding.saving_per_step};
        finding.evidence.push_back(
            worth.whole_cost > 0ns
                ? Statement{finding.limit ? "step-repays-at-best" : "step-repays",
                            {gain_of_a_step, {"steps", *finding.break_even_steps}}}
                : Statement{finding.limit ? "step-gains-at-most" : "step-gains", {gain_of_a_step}});
    }
    if (finding.limit)
        finding.evidence.push_back({limit_statements.at(static_cast<std::size_t>(*finding.limit))});
    report(std::move(finding), candidate.copies);
}

}  // namespace pinscope::analysis
