#include "core/analysis/findings/inquiry.hpp"

#include <set>

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;
using trace::Id;

template <class Key>
Key most_usual(const std::map<Key, std::uint64_t>& counts) {
    return counts.empty()
               ? Key{}
               : std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

bool Inquiry::matters(Nanos saving, Nanos stretch) const {
    return saving >= least_saving_ && saving >= stretch / 20;
}

std::string why_use_is_unknown(const format::Recording& recording) {
    if (!recording.has(trace::Capability::host_addresses))
        return "an imported trace does not say which memory was pinned or used: use `pinscope record`";
    if (!recording.has(trace::Capability::kernels)) return lacks_kernels;
    if (!recording.has(trace::Capability::kernel_arguments))
        return "kernels' arguments were not read: record without --no-kernel-arguments";
    if (!recording.saw_whole_run())
        return "a part of the run is missing, and may have used the memory: record a whole run that ends by "
               "itself";
    const auto& trace = *recording.trace;
    if (trace.has_note(trace::NoteKind::use_unknown))
        return "the program used pinned memory in a way that could not be followed";
    const auto unplaced = std::ranges::count_if(trace.copies, [](const trace::Copy& copy) {
        return copy.host_kind == trace::HostKind::pinned && !copy.request;
    });
    return unplaced > 0
               ? fmt::format("the buffer of {} is not known",
                             counted(static_cast<std::uint64_t>(unplaced), "pinned copy", "pinned copies"))
               : "";
}

bool is_sizeable_and_unused(const Inquiry& inquiry, Id<trace::HostBlock> block) {
    return inquiry.trace.blocks[block].bytes >= 1_MiB && inquiry.ledger.used[block.index] == 0_B &&
           inquiry.subject.site_of(block);
}

Inquiry::Inquiry(const Subject& studied, const Ledger& locked)
    : subject(studied),
      trace(studied.trace()),
      ledger(locked),
      explained_(trace.copies.size()),
      // Setting up, such as moving a model to the GPU, is its own short stretch, and is nothing in a long
      // run.
      least_saving_(std::clamp<Nanos>(working_time(trace, subject.work) / 1000, 1ms, 10ms)) {
    for (const auto& pause : trace.pauses)
        accepted_.cuts.push_back({trace.threads[pause.thread].process, pause.span});
    gain_ = tracers_gain_ = replay(subject, accepted_);
}

std::vector<std::uint32_t> Inquiry::open_copies(const CopyTest& test) const {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < trace.copies.size(); ++row) {
        const trace::Copy& copy = trace.copies[row];
        if (is_open(row) && crosses_link(copy) && copy.is_sized && test(copy, subject.copies[row]))
            rows.push_back(row);
    }
    return rows;
}

std::vector<CopyGroup> Inquiry::by_site(const std::vector<std::uint32_t>& rows) const {
    // With no line, the direction is all that tells causes apart.
    std::map<std::pair<Id<trace::Site>, trace::Direction>, CopyGroup> groups;
    for (const std::uint32_t row : rows) {
        const auto site = subject.copies[row].site;
        CopyGroup& group = groups[{site, site ? trace::Direction::unknown : trace.copies[row].direction}];
        group.site = site;
        group.rows.push_back(row);
    }
    std::vector<CopyGroup> all;
    all.reserve(groups.size());
    for (auto& [key, group] : groups) all.push_back(std::move(group));
    return all;
}

GroupSums Inquiry::sums(const CopyGroup& group) const {
    GroupSums sum{.count = group.rows.size()};
    std::uint64_t uploads = 0;
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = trace.copies[row];
        sum.bytes += copy.bytes;
        sum.largest = std::max(sum.largest, copy.bytes);
        sum.device_time += copy.span.duration();
        sum.held += subject.copies[row].split;
        uploads += copy.direction == trace::Direction::h2d ? 1U : 0U;
    }
    sum.noun = counted(sum.count, "copy", "copies");
    if (uploads == sum.count) sum.noun = counted(sum.count, "upload", "uploads");
    if (uploads == 0) sum.noun = counted(sum.count, "download", "downloads");
    return sum;
}

Nanos Inquiry::stretch_of(const std::vector<Cut>& spans) const {
    std::map<Id<trace::Process>, Nanos> reached;
    std::vector<Nanos> usual_gaps;
    std::int64_t start_up_gaps = 0;
    Nanos stretch{};
    for (const auto& [process, span] : spans) {
        const ProcessWork& work = subject.work[process.index];
        Nanos& end = reached.try_emplace(process, span.start).first->second;
        if (const trace::Span gap{end, span.start}; gap.duration() > 0ns && work.loaded_in(gap)) {
            ++start_up_gaps;
        } else if (gap.duration() > 0ns) {
            stretch += usual_gaps.emplace_back(work.programs_time(gap));
        }
        if (span.end > end) stretch += work.programs_time({std::max(span.start, end), span.end});
        end = std::max(end, span.end);
    }
    if (usual_gaps.empty()) return stretch;
    const auto middle = usual_gaps.begin() + std::ssize(usual_gaps) / 2;
    std::ranges::nth_element(usual_gaps, middle);
    return stretch + start_up_gaps * *middle;
}

Nanos Inquiry::stretch_of(const CopyGroup& group) const {
    std::vector<Cut> spans;
    spans.reserve(group.rows.size());
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = subject.copies[row];
        spans.push_back(
            {facts.process, {facts.held.start, std::max(facts.held.end, trace.copies[row].span.end)}});
    }
    trace::sort_by(spans, [](const Cut& cut) { return cut.span.start; });
    return stretch_of(spans);
}

Finding Inquiry::finding(std::string id, const CopyGroup& group) const {
    std::map<Id<trace::Stack>, std::uint64_t> stacks;
    std::map<Id<trace::Site>, std::uint64_t> buffers;
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = subject.copies[row];
        if (facts.site != group.site) continue;
        ++stacks[facts.stack];
        ++buffers[subject.site_of(facts.block)];
    }
    const auto stack = most_usual(stacks);
    const bool is_pytorch = subject.recording.format == "kineto";
    return {.id = std::move(id),
            .site = group.site,
            .stack = stack,
            .allocation_site = most_usual(buffers),
            .framework = is_pytorch ? trace::Framework::pytorch : trace.code.framework_of(stack)};
}

Finding Inquiry::finding(std::string id, const LedgerRow& blocks) const {
    return {.id = std::move(id),
            .site = blocks.site,
            .stack = blocks.stack,
            .allocation_site = blocks.site,
            .framework = trace.code.framework_of(blocks.stack)};
}

Candidate Inquiry::candidate(std::string id, CopyGroup group) const {
    Candidate made{.finding = finding(std::move(id), group), .stretch = stretch_of(group)};
    made.copies = std::move(group);
    return made;
}

std::string Inquiry::label(Id<trace::Site> site) const {
    return site ? trace.code.sites[site].label() : "a library";
}

Nanos Inquiry::most_gain(const Candidate& candidate) const {
    Nanos gain{};
    for (const Cut& cut : candidate.edits.cuts) gain += cut.span.duration();
    for (const CopyEdit& edit : candidate.edits.copies) {
        const TimeSplit& held = subject.copies[edit.copy].split;
        const Nanos own = std::max(held.total() - (edit.blocks ? held.waiting : 0ns),
                                   trace.copies[edit.copy].span.duration());
        gain += std::max(own - (edit.blocks ? edit.device_time : 0ns), 0ns);
    }
    return gain;
}

// Ranks run side by side, so their savings do not add up on the wall's clock.
Nanos Inquiry::as_wall_time(Nanos summed, const Candidate& candidate) const {
    std::map<Id<trace::Process>, trace::Span> lives;
    const auto cover = [&](Id<trace::Process> process, trace::Span span) {
        trace::Span& life = lives.try_emplace(process, span).first->second;
        life = {std::min(life.start, span.start), std::max(life.end, span.end)};
    };
    for (const std::uint32_t row : candidate.copies.rows)
        cover(subject.copies[row].process, trace.copies[row].span);
    for (const Cut& cut : candidate.edits.cuts) cover(cut.process, cut.span);
    AddressRanges together;
    Nanos apart{};
    for (const auto& [process, life] : lives) {
        together.add(static_cast<std::uint64_t>(life.start.count()),
                     static_cast<std::uint64_t>(life.end.count()));
        apart += life.duration();
    }
    if (lives.size() < 2 || apart == 0ns) return summed;
    const bool are_ranks = std::ranges::all_of(
        lives, [&](const auto& entry) { return trace.processes[entry.first].rank.has_value(); });
    return are_ranks ? summed / std::ssize(lives)
                     : std::chrono::duration_cast<Nanos>(summed *
                                                         (together.total().as_double() / as_double(apart)));
}

void Inquiry::weigh(std::vector<Candidate> candidates) {
    std::erase_if(candidates, [&](const Candidate& it) { return !matters(most_gain(it), it.stretch); });
    // Two waits in one loop may gain little alone and much together, so the gain is joint, and then shared
    // out.
    while (!candidates.empty()) {
        Edits all = accepted_;
        Nanos most{};
        for (const Candidate& each : candidates) {
            all.append(each.edits);
            most += most_gain(each);
        }
        const Nanos joint = replay(subject, all) - gain_;
        const auto share = [&](const Candidate& it) {
            return std::chrono::duration_cast<Nanos>(joint * (as_double(most_gain(it)) / as_double(most)));
        };
        const auto dropped = std::erase_if(candidates, [&](const Candidate& it) {
            if (matters(share(it) - it.cost, it.stretch)) return false;
            if (matters(share(it), it.stretch) && !it.if_too_dear.empty())
                findings.notes.push_back({"fix-too-dear", it.finding.site, it.if_too_dear});
            return true;
        });
        if (dropped > 0) continue;
        accepted_ = std::move(all);
        gain_ += joint;
        for (Candidate& each : candidates) {
            const Nanos saving = share(each) - each.cost;
            report_if_it_matters(std::move(each), saving);
        }
        return;
    }
}

void Inquiry::report_if_it_matters(Candidate candidate, Nanos saving) {
    if (!matters(saving, candidate.stretch)) return;
    candidate.finding.saving = as_wall_time(saving, candidate);
    candidate.finding.evidence.push_back(
        fmt::format("The saving is {:.0f}% of the {} in which this occurs.",
                    std::min(100.0, 100 * as_double(saving) / as_double(std::max(candidate.stretch, 1ns))),
                    format_duration(as_wall_time(candidate.stretch, candidate))));
    report(std::move(candidate.finding), candidate.copies);
}

void Inquiry::report(Finding finding, const CopyGroup& explained) {
    std::set<Id<trace::Site>> others(finding.related_sites.begin(), finding.related_sites.end());
    for (const std::uint32_t row : explained.rows) {
        explained_[row] = true;
        others.insert(subject.copies[row].site);
    }
    std::erase_if(others, [&](Id<trace::Site> site) { return !site || site == finding.site; });
    finding.related_sites.assign(others.begin(), others.end());
    findings.found.push_back(std::move(finding));
}

void Inquiry::skip(std::initializer_list<const char*> ids, const std::string& why) {
    for (const char* id : ids) {
        if (std::ranges::count(findings.not_evaluated, id, &NotEvaluated::id) == 0)
            findings.not_evaluated.push_back({id, why});
    }
}

}  // namespace pinscope::analysis
