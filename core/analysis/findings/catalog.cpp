#include "core/analysis/findings/catalog.hpp"

#include <set>

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/waiting_notes.hpp"
#include "core/base/names.hpp"

namespace pinscope::analysis {
namespace {

/// Several checks share a need, and some needs take a pass over the copies.
class UnmetNeeds {
public:
    explicit UnmetNeeds(const FindingContext& context) : context_(&context) {}

    std::optional<Statement> first_of(std::span<const Need> needs) {
        for (const Need& need : needs) {
            auto known = std::ranges::find(answers_, need, &Answer::first);
            if (known == answers_.end()) known = answers_.insert(known, {need, ask(need)});
            if (known->second) return known->second;
        }
        return std::nullopt;
    }

private:
    using Answer = std::pair<Need, std::optional<Statement>>;

    [[nodiscard]] std::optional<Statement> ask(const Need& need) const {
        const auto* capability = std::get_if<trace::Capability>(&need);
        if (capability == nullptr) return std::get<1>(need)(*context_);
        if (context_->subject.recording.has(*capability)) return std::nullopt;
        return Statement{"lacks-" +
                         std::string(trace::capability_names.at(static_cast<std::size_t>(*capability)))};
    }

    const FindingContext* context_;
    std::vector<Answer> answers_;
};

bool is_too_old_for(const Descriptor& descriptor, const format::Recording& recording) {
    return std::ranges::any_of(descriptor.needs, [&](const Need& need) {
        const auto* capability = std::get_if<trace::Capability>(&need);
        return capability != nullptr && recording.predates(*capability);
    });
}

bool is_wanted(const Descriptor& descriptor, std::span<const std::string_view> only) {
    return only.empty() || std::ranges::any_of(only, [&](std::string_view id) {
               // One with no check of its own is reported by that of its stage.
               const Descriptor& wanted = descriptor_of(id);
               return &wanted == &descriptor || (wanted.find == nullptr && wanted.stage == descriptor.stage);
           });
}

void note_boosted_copies(FindingContext& context) {
    CopyGroup boosted;
    for (std::uint32_t row = 0; row < context.trace.copies.size(); ++row) {
        if (context.trace.was_boosted(context.trace.copies[row])) boosted.rows.push_back(row);
    }
    if (boosted.rows.empty()) return;
    const GroupSums sum = context.sums(boosted);
    context.findings.notes.push_back(
        {"boosted", {}, {{"made-by-boost", {{"copies", sum.copies}, {"bytes", sum.bytes}}}}});
}

}  // namespace

const Descriptor& descriptor_of(std::string_view id) {
    return find_by_name(finding_catalog(), id, "finding");
}

Findings find_faults(const Subject& subject, const Schedule& schedule,
                     const std::optional<TimeBudget>& budget, const Ledger& ledger,
                     std::span<const std::string_view> only) {
    FindingContext context(subject, schedule, budget, ledger);
    note_boosted_copies(context);
    UnmetNeeds unmet(context);
    const auto no_work = need::gpu_work(context);
    context.findings.is_slowed_by_the_guard = need::undisturbed_times(context).has_value();
    for (const Descriptor& descriptor : finding_catalog()) {
        const auto lack = unmet.first_of(descriptor.needs);
        auto why = no_work ? no_work : lack;
        if (!why) why = unmet.first_of(descriptor.needs_to_be_sure);
        if (why)
            context.skip(descriptor.name, std::move(*why), is_too_old_for(descriptor, subject.recording));
        if (!lack && descriptor.find != nullptr && is_wanted(descriptor, only)) descriptor.find(context);
    }
    add_waiting_notes(context);

    Findings findings = std::move(context.findings);
    for (Finding& finding : findings.found) {
        finding.lesson = descriptor_of(finding.id).lesson;
        std::erase_if(findings.not_evaluated,
                      [&](const NotEvaluated& check) { return check.id == finding.id; });
    }
    // "Leave this memory pageable" would contradict a finding's advice for the same line.
    std::set<trace::Id<trace::Site>> blamed;
    for (const Finding& finding : findings.found) {
        if (finding.site && finding.saving) blamed.insert(finding.site);
    }
    std::erase_if(findings.notes,
                  [&](const Note& note) { return note.id == "fix-too-dear" && blamed.contains(note.site); });
    // Those that mend a result or a call were found first, and stay in that order.
    const auto rest = std::ranges::find_if(findings.found, [](const Finding& finding) {
        return descriptor_of(finding.id).stage > Stage::mend_call;
    });
    std::ranges::stable_sort(rest, findings.found.end(), std::greater(), [](const Finding& finding) {
        return std::pair(finding.saving && !finding.limit, finding.saving);
    });
    return findings;
}

}  // namespace pinscope::analysis
