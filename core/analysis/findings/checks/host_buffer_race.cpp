#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/known_over.hpp"
#include "core/analysis/findings/stream_writes.hpp"

namespace pinscope::analysis::check {
namespace {

using trace::CallKind;
using trace::Id;

enum class Race : std::uint8_t { none, unguarded, certain };

class RaceFinder {
public:
    RaceFinder(const FindingContext& context, const KnownOver& known_over)
        : known_over_(&known_over), stream_writes_(context) {
        for (const auto& print : context.trace.fingerprints) {
            if (!print.call) continue;
            sightings_[{context.trace.process_of(context.trace.calls[print.call]), print.address,
                        print.bytes}]
                .push_back(&print);
            if (print.moment == trace::Moment::queued) queued_[{print.call, print.address}] = &print;
        }
    }

    [[nodiscard]] Race race_in(const trace::Copy& copy, const CopyFacts& facts) const {
        const auto queued = queued_.find({copy.call, facts.host_address});
        // A wait that follows at once still leaves room for a write.
        if (queued == queued_.end() || !facts.block || (facts.is_blocking && !facts.wait) ||
            copy.direction != trace::Direction::h2d)
            return Race::none;
        const trace::Fingerprint& first = *queued->second;
        const auto& later = sightings_.at({facts.process, first.address, first.bytes});
        const Nanos safe_from = known_over_->time_of(copy);

        constexpr std::ptrdiff_t most_compared = 64;
        const auto next = std::ranges::upper_bound(later, first.time, {}, &trace::Fingerprint::time);
        for (auto seen = next;
             seen != later.end() && seen - next < most_compared && (*seen)->time < safe_from; ++seen) {
            if ((*seen)->hash == first.hash) continue;
            const bool is_under_way = (*seen)->time + clock_error < copy.span.end;
            if (!stream_writes_.may_change(facts.block, {first.time, (*seen)->end}))
                return is_under_way ? Race::certain : Race::unguarded;
            // Work ahead of the copy in its stream may write its source, so only a change during the copy is
            // wrong.
            return first.time >= copy.span.start + clock_error && is_under_way ? Race::certain : Race::none;
        }
        return Race::none;
    }

private:
    const KnownOver* known_over_;
    StreamWrites stream_writes_;
    std::map<std::tuple<Id<trace::Process>, trace::Address, Bytes>, std::vector<const trace::Fingerprint*>>
        sightings_;
    std::map<std::pair<Id<trace::Call>, trace::Address>, const trace::Fingerprint*> queued_;
};

void find_host_buffer_race(FindingContext& context) {
    const auto& trace = context.trace;
    std::optional<KnownOver> built;  // Most recordings have no suspect, and need not pay for it.
    const auto known_over = [&]() -> const KnownOver& { return built ? *built : built.emplace(trace); };
    const auto is_released_early = [&](const trace::Copy& copy, const CopyFacts& facts) {
        const auto release = facts.block ? trace.blocks[facts.block].released_by : Id<trace::Call>{};
        // A pool frees in stream order, and the end of a context abandons its copies.
        if (!release || trace.calls[release].kind != CallKind::unpin || facts.is_blocking ||
            copy.host_kind != trace::HostKind::pinned)
            return false;
        const Nanos released = trace.calls[release].span.start;
        return released + clock_error < copy.span.end && released < known_over().time_of(copy);
    };
    for (const CopyGroup& group : context.by_site(context.open_copies(is_released_early))) {
        Finding finding = context.finding("host-buffer-race", group);
        const auto release =
            trace.site_of(trace.blocks[context.subject.copies[group.rows.front()].block].released_by);
        finding.summary = {"released-early", {{"copies", context.sums(group).copies}}};
        finding.evidence = {{"released-by", {{"line", release}}}};
        finding.related_sites = {release};
        context.report(std::move(finding), group);
    }
    if (trace.fingerprints.empty()) return;

    const RaceFinder finder(context, known_over());
    const auto races = [&](const trace::Copy& copy, const CopyFacts& facts) {
        return finder.race_in(copy, facts) != Race::none;
    };
    for (const CopyGroup& group : context.by_site(context.open_copies(races))) {
        const auto certain =
            static_cast<std::uint64_t>(std::ranges::count_if(group.rows, [&](std::uint32_t row) {
                return finder.race_in(trace.copies[row], context.subject.copies[row]) == Race::certain;
            }));
        Finding finding = context.finding("host-buffer-race", group);
        finding.summary = {"source-changed", {{"copies", context.sums(group).copies}}};
        if (certain > 0) finding.evidence.push_back({"changed-during-the-copy", {{"copies", certain}}});
        if (certain < group.rows.size())
            finding.evidence.push_back({"changed-with-no-wait", {{"copies", group.rows.size() - certain}}});
        context.report(std::move(finding), group);
    }
}

}  // namespace

Descriptor host_buffer_race() {
    return {.name = "host-buffer-race",
            .stage = Stage::mend_result,
            .find = find_host_buffer_race,
            .needs_to_be_sure = {Capability::fingerprints},
            .lesson = "device-pointer"};
}

}  // namespace pinscope::analysis::check
