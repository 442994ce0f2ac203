#include "core/report/pictures/path_words.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/pictures/path_picture.hpp"

namespace pinscope::report {
namespace {

std::string leg_in_words(const analysis::Leg& leg, const std::string& foreseen) {
    const bool comes_down = leg.direction == trace::Direction::d2h;
    const auto hop = [&](const Caption& caption, bool is_inferred) {
        return fmt::format("-({}{}{}{})->", caption.name, caption.detail.empty() ? "" : ": ", caption.detail,
                           is_inferred && foreseen.empty() ? "; inferred" : "");
    };
    std::vector<std::string> parts{array_caption(leg).name + " array"};
    if (leg.is_staged()) {
        const Caption buffer = buffer_caption(leg);
        parts.insert(parts.end(),
                     {hop(staging_caption(leg), leg.staging.is_inferred), buffer.name + ' ' + buffer.detail});
    }
    parts.insert(parts.end(), {hop(link_caption(leg, foreseen), leg.link.is_inferred),
                               leg.is_mapped() ? "kernel" : "GPU memory"});
    if (comes_down) std::ranges::reverse(parts);
    return join(parts, " ");
}

}  // namespace

trace::HostKind array_kind(const analysis::Leg& leg) {
    return leg.is_staged() ? trace::HostKind::pageable : leg.kind;
}

Caption array_caption(const analysis::Leg& leg) {
    const trace::HostKind kind = array_kind(leg);
    const std::string name(trace::name(kind));
    if (kind == trace::HostKind::pageable) return {name, "loose pages"};
    if (kind != trace::HostKind::pinned && kind != trace::HostKind::mapped) return {name, "memory"};
    if (leg.flavour == trace::Flavour::registered) return {name, "locked in place"};
    return {name, leg.flavour == trace::Flavour::write_combined ? "write-combined" : "locked pages"};
}

Caption buffer_caption(const analysis::Leg& leg) {
    switch (leg.stager) {
        case analysis::Leg::Stager::program: return {"program's", "pinned ring"};
        case analysis::Leg::Stager::framework: return {"framework's", "staging buffer"};
        case analysis::Leg::Stager::boost: return {"boost's", "pinned ring"};
        default: return {"driver's", "staging buffer"};
    }
}

Caption staging_caption(const analysis::Leg& leg) {
    std::vector<std::string> figures;
    if (leg.staging.bytes) figures.push_back(format_bytes(*leg.staging.bytes));
    if (leg.staging.time)
        figures.push_back((leg.staging.is_inferred ? "~" : "") + format_duration(*leg.staging.time));
    return {leg.stager == analysis::Leg::Stager::boost ? "threads copy" : "CPU copy", join(figures, ", ")};
}

Caption link_caption(const analysis::Leg& leg, const std::string& foreseen) {
    if (!foreseen.empty()) return {leg.is_mapped() ? "reads or writes" : "DMA", foreseen};
    const auto& [bytes, time, is_inferred, spans] = leg.link;
    if (!leg.is_mapped()) {
        // The record of a pageable copy includes the waits between its pieces.
        const char* pace = leg.stager == analysis::Leg::Stager::driver ? ", waiting for the CPU" : "";
        return {(leg.count == 1 ? "DMA" : fmt::format("{} DMAs", leg.count)) + pace,
                (bytes ? format_bytes(*bytes) : "unknown size") +
                    (time ? " in " + format_duration(*time) : ", not timed")};
    }
    const std::array names{"the kernel reads",
                           leg.counts_requests ? "writes + read requests" : "the kernel writes"};
    const std::string lasted = format_duration(time.value_or(Nanos::zero()));
    return {trace::crosses_link(leg.direction) ? names.at(static_cast<std::size_t>(leg.direction))
                                               : "reads or writes",
            bytes ? fmt::format("{} in {}", format_bytes(*bytes), lasted) : lasted + ", not counted"};
}

Caption kernel_caption(const analysis::DataPath& path) {
    return {path.launches == 1 ? "kernel" : counted(path.launches, "kernel", "kernels"),
            path.kernels.time ? format_duration(*path.kernels.time) : ""};
}

std::vector<std::string> path_in_words(const PathPicture& picture) {
    std::vector<std::string> lines;
    for (const auto& lane : picture.lanes) {
        const std::string start = lane.name.empty() ? "" : lane.name + ": ";
        for (const auto& leg : lane.path.legs) lines.push_back(start + leg_in_words(leg, lane.foreseen));
        if (lane.path.legs.empty())
            lines.push_back(start + (lane.foreseen.empty() ? "the trace shows nothing crossing the link"
                                                           : lane.foreseen));
    }
    return lines;
}

}  // namespace pinscope::report
