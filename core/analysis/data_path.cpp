#include "core/analysis/data_path.hpp"

#include <ranges>

#include "core/analysis/observation.hpp"

namespace pinscope::analysis {
namespace {

using trace::Direction;
using trace::HostKind;
using Stager = Leg::Stager;

/// Reads send requests the other way, of about an eighth of their bytes. More than this part is data.
constexpr std::uint64_t more_than_requests = 4;

void merge_spans(std::vector<trace::Span>& spans) {
    std::ranges::sort(spans, {}, &trace::Span::start);
    std::vector<trace::Span> apart;
    for (const trace::Span span : spans) append_merged(apart, span);
    spans = std::move(apart);
}

bool touches_any(const std::vector<trace::Span>& apart, trace::Span span) {
    const auto next = std::ranges::upper_bound(apart, span.start, {}, &trace::Span::end);
    return next != apart.end() && next->start < span.end;
}

class PathBuilder {
public:
    PathBuilder(const trace::Trace& traced, bool keeps_spans) : trace_(&traced), keeps_spans_(keeps_spans) {}

    [[nodiscard]] bool is_empty() const { return legs_.empty(); }

    /// `staged` is when the CPU is taken to have copied it.
    void add_copy(const trace::Copy& copy, Stager stager, trace::Span staged) {
        if (!crosses_link(copy)) return;
        const auto* request = trace_->requests.find(copy.request);
        Leg& leg =
            count_in(copy.direction, copy.host_kind, stager, request != nullptr ? request->block : BlockId());
        if (leg.count == 1) leg.link.bytes = 0_B;
        leg.link.bytes =
            copy.is_sized && leg.link.bytes ? std::optional(*leg.link.bytes + copy.bytes) : std::nullopt;
        if (trace_->times_copies) add_time(leg.link, copy.span, keeps_spans_);
        include(copy.call, copy.span);
        if (stager == Stager::none) return;
        leg.staging.bytes = leg.link.bytes;
        // With no request to go by, a framework's staging is known because its profiler timed it.
        leg.staging.is_inferred = stager != Stager::framework || request != nullptr;
        if (staged.end > staged.start) add_time(leg.staging, staged, keeps_spans_);
    }

    void add_launch(const trace::Launch& launch) {
        ++path_.launches;
        add_time(path_.kernels, launch.span, keeps_spans_);
        include(launch.call, launch.span);
    }

    void add_mapped(const trace::Launch& launch, Direction direction, trace::Id<trace::HostBlock> block) {
        Hop& hop = count_in(direction, HostKind::mapped, Stager::none, block).link;
        hop.is_inferred = true;
        add_time(hop, launch.span, keeps_spans_ || !trace_->link.empty());
    }

    DataPath finish() {
        for (auto& [key, leg] : legs_) {
            merge_spans(leg.link.spans);
            merge_spans(leg.staging.spans);
            leg.is_mapped() ? add_counted(std::move(leg)) : path_.legs.push_back(std::move(leg));
        }
        merge_spans(path_.kernels.spans);
        std::ranges::stable_sort(path_.legs, {}, &Leg::direction);
        path_.extent = extent_.value_or(trace::Span{});
        rebase(path_.kernels);
        bool reads = false;
        for (Leg& leg : path_.legs) {
            leg.counts_requests = leg.is_mapped() && leg.link.bytes && leg.direction == Direction::d2h &&
                                  (reads || is_counted_beside_an_upload(leg.link));
            rebase(leg.staging);
            rebase(leg.link);
            reads = reads || (leg.is_mapped() && leg.direction == Direction::h2d);
        }
        return std::move(path_);
    }

private:
    using BlockId = trace::Id<trace::HostBlock>;

    static void add_time(Hop& hop, trace::Span span, bool keeps_span) {
        hop.time = hop.time.value_or(Nanos::zero()) + span.duration();
        if (keeps_span) hop.spans.push_back(span);
    }

    Leg& count_in(Direction direction, HostKind kind, Stager stager, BlockId block) {
        const auto flavour = block ? trace_->blocks[block].flavour : trace::Flavour::unknown;
        Leg& leg =
            legs_.try_emplace({direction, kind, stager}, Leg{direction, kind, stager, flavour}).first->second;
        if (leg.flavour != flavour) leg.flavour = trace::Flavour::unknown;
        ++leg.count;
        return leg;
    }

    void include(trace::Id<trace::Call> call, trace::Span span) {
        for (const trace::Span part : {span, call ? trace_->calls[call].span : span}) {
            const trace::Span known = extent_.value_or(part);
            extent_ = {std::min(known.start, part.start), std::max(known.end, part.end)};
        }
    }

    void rebase(Hop& hop) const {
        if (!keeps_spans_) hop.spans.clear();
        const auto from_start = [&](Nanos time) {
            return std::clamp(time, path_.extent.start, path_.extent.end) - path_.extent.start;
        };
        for (trace::Span& span : hop.spans) span = {from_start(span.start), from_start(span.end)};
    }

    [[nodiscard]] auto samples_during(const Hop& hop) const {
        return std::views::filter(trace_->link, [&hop](const trace::LinkSample& sample) {
            return touches_any(hop.spans, sample.span);
        });
    }

    [[nodiscard]] bool has_copy_during(const std::vector<trace::Span>& apart, Direction direction) const {
        return std::ranges::any_of(trace_->copies, [&](const trace::Copy& copy) {
            return copy.direction == direction && touches_any(apart, copy.span);
        });
    }

    /// None if the counters were not read meanwhile, or a copy that way would be counted with it.
    [[nodiscard]] std::optional<Bytes> counted_during(const Hop& hop, Direction direction) const {
        std::optional<Bytes> sum;
        for (const auto& sample : samples_during(hop))
            sum = sum.value_or(0_B) + (direction == Direction::h2d ? sample.to_device : sample.to_host);
        return sum && !has_copy_during(hop.spans, direction) ? sum : std::nullopt;
    }

    /// The copy engine's read requests go down the link too.
    [[nodiscard]] bool is_counted_beside_an_upload(const Hop& hop) const {
        std::vector<trace::Span> counted;
        for (const auto& sample : samples_during(hop)) counted.push_back(sample.span);
        merge_spans(counted);
        return has_copy_during(counted, Direction::h2d);
    }

    /// The counters show which way a kernel moved data, where nothing else does.
    void add_counted(Leg leg) {
        const auto up = counted_during(leg.link, Direction::h2d);
        const auto down = counted_during(leg.link, Direction::d2h);
        const auto add = [&](Direction direction, std::optional<Bytes> bytes) {
            Leg& added = path_.legs.emplace_back(leg);
            added.direction = direction;
            added.link.bytes = bytes;
            added.link.is_inferred = !bytes;
        };
        if (leg.direction != Direction::unknown)
            return add(leg.direction, leg.direction == Direction::h2d ? up : down);
        if (!up || !down || *up + *down == 0_B) return add(Direction::unknown, std::nullopt);
        if (*up * more_than_requests > *down) add(Direction::h2d, up);
        if (*down * more_than_requests > *up) add(Direction::d2h, down);
    }

    const trace::Trace* trace_;
    bool keeps_spans_;
    std::map<std::tuple<Direction, HostKind, Stager>, Leg> legs_;
    std::optional<trace::Span> extent_;
    DataPath path_;
};

/// The driver copies inside the call, once earlier work is over: before the last piece goes up, or after the
/// first has come down.
void add_plain_copy(PathBuilder& builder, const trace::Trace& trace, const trace::Copy& copy, Nanos ready) {
    if (copy.host_kind != HostKind::pageable) return builder.add_copy(copy, Stager::none, {});
    const trace::Span call = copy.call ? trace.calls[copy.call].span : copy.span;
    builder.add_copy(
        copy, trace.was_boosted(copy) ? Stager::boost : Stager::driver,
        {std::max(call.start, copy.direction == Direction::h2d ? ready : copy.span.start), call.end});
}

void add_recorded_copy(PathBuilder& builder, const Subject& subject, std::size_t row) {
    const CopyFacts& facts = subject.copies[row];
    add_plain_copy(builder, subject.trace(), subject.trace().copies[row],
                   facts.held.start + facts.split.waiting);
}

void add_recorded_launch(PathBuilder& builder, const trace::Trace& trace, const trace::Launch& launch) {
    builder.add_launch(launch);
    if (const auto given = trace.pointers_of(launch); !given.empty())
        builder.add_mapped(launch, Direction::unknown, given.front().block);
}

/// The copies of one direction of a lab pass.
void add_pass_copies(PathBuilder& builder, const lab::TracedPass& traced, Direction direction) {
    const trace::Trace& trace = traced.trace;
    const trace::Address input = traced.inputs.empty() ? 0 : traced.inputs.front();
    const trace::Address array = direction == Direction::d2h ? traced.output : input;
    const bool is_ordinary = array != 0 && std::ranges::none_of(trace.blocks, [&](const auto& block) {
                                 return block.holds(array);
                             });
    const trace::Span pass = trace.extent().value_or(trace::Span{});
    std::optional<Nanos> staged_until;
    for (const trace::Copy& copy : trace.copies) {
        if (copy.direction != direction) continue;
        // A pinned copy, though the array lies in no locked block, comes from a buffer in between.
        if (copy.host_kind != HostKind::pinned || !is_ordinary || !copy.call || is_set_apart(traced, copy)) {
            add_plain_copy(builder, trace, copy, pass.start);
            continue;
        }
        const bool goes_up = direction == Direction::h2d;
        const trace::Span staged{staged_until.value_or(goes_up ? pass.start : copy.span.end),
                                 goes_up ? trace.calls[copy.call].span.start : pass.end};
        builder.add_copy(copy, Stager::program, staged);
        staged_until = std::max(staged.start, staged.end);
    }
}

struct LineBuilders {
    PathBuilder by_its_calls;
    PathBuilder by_its_memory;
};
using BuildersByLine = std::map<trace::Id<trace::Site>, LineBuilders>;

void add_copies_by_line(BuildersByLine& lines, const Subject& subject, std::span<const Staging> hidden) {
    for (std::size_t row = 0; row < subject.copies.size(); ++row) {
        const bool is_hidden = !hidden.empty() && hidden.front().copy == row;
        const auto add_to = [&](trace::Id<trace::Site> site, PathBuilder LineBuilders::* which) {
            const auto line = lines.find(site);
            if (line == lines.end()) return;
            is_hidden ? (line->second.*which)
                            .add_copy(subject.trace().copies[row], Stager::framework, hidden.front().span)
                      : add_recorded_copy(line->second.*which, subject, row);
        };
        add_to(subject.copies[row].site, &LineBuilders::by_its_calls);
        if (const auto site = subject.site_of(subject.copies[row].block))
            add_to(site, &LineBuilders::by_its_memory);
        if (is_hidden) hidden = hidden.subspan(1);
    }
}

}  // namespace

double Hop::progress_at(Nanos now) const {
    Nanos done{};
    Nanos all{};
    for (const trace::Span span : spans) {
        done += span.overlap({Nanos::zero(), now});
        all += span.duration();
    }
    return all > Nanos::zero() ? as_double(done) / as_double(all) : 1;
}

bool Hop::is_at_work(Nanos now) const {
    return touches_any(spans, {now, now + Nanos(1)});
}

DataPath path_of(const lab::TracedPass& traced) {
    const trace::Trace& trace = traced.trace;
    PathBuilder builder(trace, true);
    for (const Direction direction : {Direction::h2d, Direction::d2h})
        add_pass_copies(builder, traced, direction);
    for (const trace::Launch& launch : trace.launches) {
        builder.add_launch(launch);
        const auto given = trace.pointers_of(launch);
        const auto add_if_given = [&](Direction direction, std::span<const trace::Address> arrays) {
            const auto pointer = std::ranges::find_if(given, [&](const trace::HostPointer& it) {
                return it.block && std::ranges::any_of(arrays, [&](auto array) {
                           return trace.blocks[it.block].holds(array);
                       });
            });
            if (pointer != given.end()) builder.add_mapped(launch, direction, pointer->block);
            return pointer != given.end();
        };
        const bool reads = add_if_given(Direction::h2d, traced.inputs);
        const bool writes = add_if_given(Direction::d2h, {&traced.output, 1});
        if (!reads && !writes && !given.empty())
            builder.add_mapped(launch, Direction::unknown, given.front().block);
    }
    return builder.finish();
}

DataPath path_of(const Subject& subject) {
    PathBuilder builder(subject.trace(), true);
    for (std::size_t row = 0; row < subject.copies.size(); ++row) add_recorded_copy(builder, subject, row);
    for (const auto& launch : subject.trace().launches) add_recorded_launch(builder, subject.trace(), launch);
    return builder.finish();
}

std::map<trace::Id<trace::Site>, DataPath> paths_of(const Subject& subject, std::span<const Finding> findings,
                                                    std::span<const Staging> hidden) {
    const trace::Trace& trace = subject.trace();
    BuildersByLine lines;
    for (const Finding& finding : findings) {
        if (finding.site || finding.usage.uploads || finding.usage.downloads)
            lines.try_emplace(finding.site, LineBuilders{{trace, false}, {trace, false}});
    }
    if (lines.empty()) return {};
    add_copies_by_line(lines, subject, hidden);
    for (const auto& launch :
         trace.host_pointers.empty() ? std::span<const trace::Launch>() : trace.launches) {
        const auto line = lines.find(trace.site_of(launch.origin));
        if (line != lines.end() && trace.was_given_host_memory(launch.origin))
            add_recorded_launch(line->second.by_its_calls, trace, launch);
    }
    std::map<trace::Id<trace::Site>, DataPath> paths;
    for (auto& [site, builders] : lines) {
        PathBuilder& builder =
            builders.by_its_calls.is_empty() ? builders.by_its_memory : builders.by_its_calls;
        if (!builder.is_empty()) paths.emplace(site, builder.finish());
    }
    return paths;
}

}  // namespace pinscope::analysis
