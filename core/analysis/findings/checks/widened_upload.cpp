#include <cmath>
#include <utility>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;
using trace::Id;
using trace::NarrowType;
using trace::SampledValues;

/// A sample can miss the few values that do not fit, so nearly all of a line's bytes must look narrow.
constexpr double least_narrow_share = 0.9;
/// Data with more of one value than this is nearly constant, and fits any type by accident. Handwriting on a
/// blank ground stays below it.
constexpr double most_of_one_value = 0.9;
/// More values than this on a straight line make a ramp, such as a counter's.
constexpr double most_evenly_spaced = 0.8;
/// Masks, labels and fill values have fewer, and were never of another type.
constexpr std::uint32_t fewest_levels = 16;
/// With no sign of a cast, the values alone must speak for one, by using half of what a byte can hold.
constexpr std::uint32_t fewest_levels_without_a_cast = 128;
/// Less time than this on its line, for each upload, is only a framework's way to the call.
constexpr Nanos shortest_cast = 50us;
/// A cast writes the wide array once, as the driver's staging does, but into fresh pages and at times on one
/// slow thread. Time beyond this many stagings is other work on the same line.
constexpr int slowest_cast = 3;
/// A cast takes as long each time. In a gap of more than this many usual ones, its threads waited for a core.
constexpr double most_usual_gaps = 2;

struct TypeInfo {
    const char* name;
    std::uint64_t size;
};

TypeInfo info_of(trace::WideType type) {
    return type == trace::WideType::float64 ? TypeInfo{"float64", 8} : TypeInfo{"float32", 4};
}

TypeInfo info_of(NarrowType type) {
    switch (type) {
        case NarrowType::integer8: return {"8-bit integers", 1};
        case NarrowType::scaled8: return {"8-bit integers with a scale", 1};
        case NarrowType::integer16: return {"16-bit integers", 2};
        case NarrowType::scaled16: return {"16-bit integers with a scale", 2};
        case NarrowType::float16: return {"float16", 2};
        case NarrowType::bfloat16: return {"bfloat16", 2};
        default: return {"float32", 4};
    }
}

std::uint64_t widening_of(const SampledValues& values) {
    return info_of(values.wide).size / info_of(values.narrow).size;
}

/// Whether they are data, and neither a constant nor a pattern that a formula wrote.
bool are_varied(const SampledValues& values) {
    // In a pattern that repeats, each value has one successor. That shows only if the values recur.
    const bool is_periodic =
        values.distinct <= values.count / 2 && values.distinct_pairs / 2 < values.distinct;
    return values.distinct >= fewest_levels && values.commonest <= most_of_one_value * values.count &&
           values.evenly_spaced <= most_evenly_spaced * values.count && !is_periodic;
}

const SampledValues* values_of(const trace::Trace& trace, const trace::Copy& copy, const CopyFacts& facts) {
    if (copy.direction != trace::Direction::h2d || !copy.call) return nullptr;
    const auto of_call = std::ranges::equal_range(trace.surveys, copy.call, {}, &trace::ValueSurvey::call);
    const auto survey = std::ranges::find(of_call, facts.host_address, &trace::ValueSurvey::address);
    return survey != of_call.end() ? &survey->values : nullptr;
}

struct NarrowUploads {
    CopyGroup copies;
    SampledValues widest;  ///< Of the varied upload that could shrink least.
    std::uint64_t sampled = 0;
    std::uint32_t most_distinct = 0;
};

std::optional<NarrowUploads> narrow_uploads_in(const FindingContext& context, const CopyGroup& line) {
    NarrowUploads found{.copies = {.site = line.site}};
    Bytes narrow;
    Bytes varied;
    for (const std::uint32_t row : line.rows) {
        const trace::Copy& copy = context.trace.copies[row];
        const SampledValues& values = *values_of(context.trace, copy, context.subject.copies[row]);
        if (values.narrow == NarrowType::none || widening_of(values) < 2) continue;
        found.copies.rows.push_back(row);
        found.sampled += values.count;
        narrow += copy.bytes;
        if (!are_varied(values)) continue;
        if (varied == 0_B || widening_of(values) < widening_of(found.widest)) found.widest = values;
        found.most_distinct = std::max(found.most_distinct, values.distinct);
        varied += copy.bytes;
    }
    if (narrow.as_double() < least_narrow_share * context.sums(line).bytes.as_double() ||
        varied <= narrow / 2)
        return std::nullopt;
    return found;
}

/// By NumPy's and PyTorch's names for it.
bool is_in_a_cast(const trace::Code& code, Id<trace::Stack> stack) {
    constexpr std::array<std::string_view, 4> names{"_cast_", "array_astype", "PyArray_CastToType",
                                                    "::to_dtype::"};
    return stack && std::ranges::any_of(code.stacks[stack].frames, [&](Id<trace::Frame> frame) {
               return std::ranges::any_of(
                   names, [&](auto name) { return contains(code.frames[frame].function, name); });
           });
}

/// From its thread's last call to the upload's. A framework may allocate the destination after the cast.
trace::Span gap_before(const FindingContext& context, std::uint32_t row) {
    const auto& calls = context.trace.calls;
    const trace::Call& upload = calls[context.trace.copies[row].call];
    const auto& in_order = context.subject.work[context.subject.copies[row].process.index].calls;
    const auto own = std::ranges::lower_bound(in_order, upload.span.start, {},
                                              [&](Id<trace::Call> id) { return calls[id].span.start; });
    const auto last = std::find_if(std::make_reverse_iterator(own), in_order.rend(), [&](Id<trace::Call> id) {
        return calls[id].thread == upload.thread && calls[id].kind != trace::CallKind::device_alloc;
    });
    return {last != in_order.rend() ? calls[*last].span.end : upload.span.start, upload.span.start};
}

/// The median, in nanoseconds for each byte that is sent.
double usual_gap(const FindingContext& context, const CopyGroup& group) {
    std::vector<double> gaps;
    gaps.reserve(group.rows.size());
    for (const std::uint32_t row : group.rows)
        gaps.push_back(as_double(gap_before(context, row).duration()) /
                       context.trace.copies[row].bytes.as_double());
    const auto middle = gaps.begin() + std::ssize(gaps) / 2;
    std::ranges::nth_element(gaps, middle);
    return *middle;
}

/// Where samples have the thread casting before an upload, or working inside the very line that uploads.
std::vector<Cut> cast_before(const FindingContext& context, std::uint32_t row, Nanos most) {
    const auto& code = context.trace.code;
    const auto site = context.subject.copies[row].site;
    const auto thread = context.trace.calls[context.trace.copies[row].call].thread;
    const trace::Span gap = gap_before(context, row);
    std::vector<Cut> cuts;
    for (const Activity& activity : context.schedule.activity.within(thread, gap)) {
        const bool is_on_the_line = site && code.site_of(activity.stack) == site &&
                                    activity.state < Activity::State::sleeping && !activity.is_in_loader();
        if (!is_on_the_line && !is_in_a_cast(code, activity.stack)) continue;
        const Nanos start = std::max(activity.span.start, gap.start);
        const Nanos time = std::min(activity.span.overlap(gap), most);
        if (time > 0ns) cuts.push_back({thread, {start, start + time}});
        most -= time;
    }
    return cuts;
}

CopyEdit narrowed(const FindingContext& context, std::uint32_t row, Bytes bytes) {
    CopyEdit edit = context.resized(row, bytes);
    if (context.trace.copies[row].host_kind == trace::HostKind::pageable && !edit.blocks) {
        // Its call still holds the thread while the driver stages it.
        const Nanos on_the_link = context.subject.costs.on_the_link(trace::Direction::h2d, bytes);
        edit.call_time = std::max(edit.call_time, std::exchange(edit.device_time, on_the_link) - on_the_link);
    }
    return edit;
}

/// A framework that stages the data still has the narrow data to stage.
void keep_the_staging(std::vector<Cut>& cuts, Nanos staging) {
    for (Cut& cut : cuts) {
        const Nanos kept = std::min(cut.span.duration(), staging);
        cut.span.end -= kept;
        staging -= kept;
    }
    std::erase_if(cuts, [](const Cut& cut) { return cut.span.duration() == 0ns; });
}

Nanos staging_time(const FindingContext& context, Bytes bytes) {
    return context.subject.costs.pageable_copy(trace::Direction::h2d, bytes);
}

struct Casts {
    std::vector<std::vector<Cut>> by_upload;
    Nanos time{};  ///< Zero, with no cuts, if none was seen.
};

Casts casts_before(const FindingContext& context, const CopyGroup& group) {
    const double usual = usual_gap(context, group);
    Casts casts;
    for (const std::uint32_t row : group.rows) {
        const Bytes wide = context.trace.copies[row].bytes;
        const Nanos most = std::min(slowest_cast * staging_time(context, wide),
                                    Nanos(std::llround(most_usual_gaps * usual * wide.as_double())));
        for (const Cut& cut : casts.by_upload.emplace_back(cast_before(context, row, most)))
            casts.time += cut.span.duration();
    }
    if (casts.time >= shortest_cast * std::ssize(group.rows)) return casts;
    return {.by_upload = std::vector<std::vector<Cut>>(group.rows.size())};
}

Edits sent_narrow(const FindingContext& context, const CopyGroup& group, Casts casts,
                  std::uint64_t widening) {
    Edits edits;
    for (std::size_t at = 0; at < group.rows.size(); ++at) {
        const std::uint32_t row = group.rows[at];
        const Bytes bytes = context.trace.copies[row].bytes / widening;
        edits.copies.push_back(narrowed(context, row, bytes));
        std::vector<Cut>& cuts = casts.by_upload[at];
        if (const Staging* staging = context.staging_of(row)) {
            if (cuts.empty()) cuts.push_back({staging->thread, staging->span});
            keep_the_staging(cuts, staging_time(context, bytes));
        }
        std::ranges::copy(cuts, std::back_inserter(edits.cuts));
    }
    return edits;
}

void find_widened_upload(FindingContext& context) {
    const auto is_surveyed = [&](const trace::Copy& copy, const CopyFacts& facts) {
        return values_of(context.trace, copy, facts) != nullptr;
    };
    std::vector<Candidate> candidates;
    for (const CopyGroup& line : context.by_site(context.open_copies(is_surveyed))) {
        const auto uploads = narrow_uploads_in(context, line);
        if (!uploads) continue;
        const SampledValues& values = uploads->widest;
        const GroupSums sum = context.sums(uploads->copies);
        const Casts casts = casts_before(context, uploads->copies);
        const bool saw_a_cast = casts.time > 0ns;
        if (!saw_a_cast && uploads->most_distinct < fewest_levels_without_a_cast) continue;
        Candidate& candidate = candidates.emplace_back(context.candidate("widened-upload", uploads->copies));
        candidate.edits = sent_narrow(context, uploads->copies, casts, widening_of(values));
        candidate.finding.summary = {"sent-wide",
                                     {{"copies", sum.copies},
                                      {"bytes", sum.bytes},
                                      {"wide", std::string(info_of(values.wide).name)},
                                      {"narrow", std::string(info_of(values.narrow).name)},
                                      {"narrow_bytes", sum.bytes / widening_of(values)}}};
        candidate.finding.evidence = {
            {"sampled-values-fit",
             {{"values", uploads->sampled}, {"distinct", std::uint64_t{uploads->most_distinct}}}},
            saw_a_cast ? Statement{"cast-sampled", {{"time", casts.time}}} : Statement{"cast-not-seen"}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor widened_upload() {
    return {.name = "widened-upload",
            .stage = Stage::send_less,
            .find = find_widened_upload,
            .needs = {Capability::value_surveys, need::undisturbed_times},
            .lesson = "still-pageable",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
