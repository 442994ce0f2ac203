#include <fmt/format.h>

#include "core/analysis/timeline/timeline.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {

std::string Timeline::label(TimelineItem item) const {
    using enum TimelineItem::Kind;
    switch (item.kind) {
        case call: return std::string(trace_->text(trace_->calls[{item.row}].name));
        case memset: return "memset " + format_bytes(trace_->memsets[item.row].bytes);
        case range: return std::string(trace_->text(trace_->ranges[item.row].name));
        case launch:
            return short_function_name(std::string(trace_->text(trace_->launches[item.row].name))) +
                   (role_of_item(item) == Role::mapped ? " on mapped memory" : "");
        case step: {
            const Role role = role_of_item(item);
            const char* warm_up = role == Role::warm_up ? ", warm-up" : "";
            return fmt::format("step {}{}", recording_->steps->first_number + item.row,
                               role == Role::slow_step ? ", slow" : warm_up);
        }
        case gap: return "idle";
        case host: return label_of(trace_->code, host_[item.row]);
        case copy: break;
    }
    const trace::Copy& copied = trace_->copies[item.row];
    return fmt::format("{} {}", copied.is_sized ? format_bytes(copied.bytes) : "unknown size,",
                       copied.host_kind == trace::HostKind::none ? trace::name(copied.direction)
                                                                 : trace::name(copied.host_kind));
}

std::string Timeline::more_on(TimelineItem item) const {
    using enum TimelineItem::Kind;
    if (item.kind == copy) {
        const trace::Copy& copied = trace_->copies[item.row];
        const char* way = copied.direction == trace::Direction::h2d ? " to upload" : " to download";
        const auto rate = copied.is_sized ? gb_per_s(copied.bytes, copied.span.duration()) : std::nullopt;
        return (crosses_link(copied) ? way : "") + (rate ? ", " + format_number(*rate) + " GB/s" : "");
    }
    if (item.kind == call) {
        const auto error = trace_->calls[{item.row}].error;
        return error ? fmt::format(" on the CPU, failed with {}", trace_->text(error)) : " on the CPU";
    }
    if (item.kind == host && host_[item.row].role == Role::pageable)
        return recording_->staging_is_inferred() ? " to or from a pinned buffer of its own (inferred)"
                                                 : " to or from a pinned buffer of its own";
    if (item.kind == host)
        return host_[item.row].role == Role::host_waiting ? " of waiting, by the samples"
                                                          : " on the CPU, by the samples";
    if (item.kind != gap) return {};
    const auto cause = cause_of(gaps_[item.row]);
    if (!cause) return " with no work on the GPU; what the host did is not known";
    const bool in_loader = cause->stack && is_in_loader(trace_->code, cause->stack);
    return fmt::format(" with no work on the GPU; the host spent {} in {}", format_duration(cause->idle),
                       cause->site
                           ? label_of(trace_->code, {.stack = cause->stack, .is_in_loader = in_loader})
                           : std::string(trace_->text(cause->range)));
}

std::string Timeline::details(TimelineItem item) const {
    using enum TimelineItem::Kind;
    const bool is_timed = item.kind != copy || trace_->times_copies;
    std::string text =
        fmt::format("{}: {}{}", label(item),
                    is_timed ? format_duration(span_of(item).duration()) : "an unknown time", more_on(item));
    if (!call_of(item)) return text;
    if (item.kind != call) {
        text += "; queued by " + label(*partner(item));
    } else {
        if (first_work_[item.row].kind != call) text += "; it queued " + label(first_work_[item.row]);
        if (const auto awaited = awaited_by({item.row}); awaited && awaited != first_work_[item.row])
            text += "; it waited for " + label(*awaited);
    }
    const auto stack = stack_of(item);
    if (const auto site = trace_->code.site_of(stack))
        text += "; at " + trace_->code.sites[site].label() +
                (trace_->code.is_inferred(stack) ? " (inferred)" : "");
    return text;
}

}  // namespace pinscope::analysis
