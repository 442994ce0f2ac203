#include "core/report/buffer_words.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

using analysis::HostBuffer;

bool is_a_staging_buffer(const HostBuffer& buffer) {
    return 2 * buffer.staged_copies > buffer.copies.size();
}

std::string memory_of(const analysis::Buffers& buffers, const HostBuffer& buffer) {
    if (buffer.replaced_by) return fmt::format("pinned, unused: see {}", buffer.replaced_by.index + 1);
    if (buffer.replaces) return fmt::format("pageable, instead of {}", buffer.replaces.index + 1);
    if (!buffer.is_used())
        return fmt::format("{}, {}", trace::name(buffer.kind),
                           buffers.saw_every_use ? "never used" : "no use seen");
    if (buffer.kind == trace::HostKind::mapped) return "mapped (zero-copy)";
    if (buffer.block && buffer.pageable_copies > 0) return "locked only in part";
    return is_a_staging_buffer(buffer) ? "pinned, for staging" : std::string(trace::name(buffer.kind));
}

std::size_t begun_in(const auto& work, const std::vector<std::uint32_t>& rows,
                     std::optional<trace::Span> range) {
    if (!range) return rows.size();
    const auto start = [&](std::uint32_t row) { return work[row].span.start; };
    return static_cast<std::size_t>(std::ranges::lower_bound(rows, range->end, {}, start) -
                                    std::ranges::lower_bound(rows, range->start, {}, start));
}

std::string how_it_was_used(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                            const HostBuffer& buffer) {
    const std::string copies = counted(buffer.copies.size(), "copy", "copies");
    if (buffer.replaced_by) {
        const HostBuffer& other = buffers.all[buffer.replaced_by];
        return fmt::format(
            "was pinned and dropped: nothing used it. In its place, {} copied buffer {}, which is pageable.",
            some_lines(recording.trace(), other.lines), buffer.replaced_by.index + 1);
    }
    if (!buffer.is_used())
        return buffers.saw_every_use
                   ? "is locked, but no copy touched it and no kernel was given it."
                   : "is locked. No use of it was seen, but this recording cannot show every use.";
    if (buffer.kind == trace::HostKind::managed) return "is managed: the driver moves its pages.";
    if (buffer.kind == trace::HostKind::mapped)
        return fmt::format("is zero-copy: {} given its pointer, to reach it across the link{}.",
                           counted(buffer.launches.size(), "launch was", "launches were"),
                           buffer.copies.empty() ? "" : ". It was copied all the same, in " + copies);
    if (buffer.block && buffer.pageable_copies > 0)
        return fmt::format("is locked, but {} of its {} reached beyond it, and so ran as pageable.",
                           buffer.pageable_copies, copies);
    if (is_a_staging_buffer(buffer))
        return fmt::format(
            "is a framework's own. Your array is not pinned: for {}, the CPU is inferred to have passed it "
            "through here.",
            copies);
    if (buffer.kind == trace::HostKind::pinned)
        return fmt::format("is really pinned: its {} went by DMA, with no staging. It is not zero-copy.",
                           copies);
    if (buffer.kind != trace::HostKind::pageable) return "is of a kind that the trace does not show.";
    return fmt::format("is not pinned: its {} went through the driver's staging buffer.{}", copies,
                       buffer.replaces
                           ? fmt::format(" It took the place of buffer {}, which was pinned for nothing.",
                                         buffer.replaces.index + 1)
                           : "");
}

}  // namespace

Table buffer_table(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                   std::size_t most, std::optional<trace::Span> range) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"#"},
                            {"memory", left},
                            {"size"},
                            {"locked at", left},
                            {"used at", left},
                            {"copies"},
                            {"launches"},
                            {"life"}}};
    for (const HostBuffer& buffer : buffers.all) {
        if (table.rows.size() == most) break;
        const auto locked_at = recording.subject->site_of(buffer.block);
        const std::string more = buffer.lines.size() > 1 ? fmt::format(" +{}", buffer.lines.size() - 1) : "";
        table.rows.push_back(
            {std::to_string(table.rows.size() + 1), memory_of(buffers, buffer), format_bytes(buffer.bytes),
             buffer.block ? recording.label(locked_at) : "",
             buffer.lines.empty() ? "" : recording.label(buffer.lines.front()) + more,
             std::to_string(begun_in(recording.trace().copies, buffer.copies, range)),
             recording.recording().has(trace::Capability::kernel_arguments)
                 ? std::to_string(begun_in(recording.trace().launches, buffer.launches, range))
                 : "-",
             format_duration(buffer.life.duration())});
    }
    return table;
}

std::string verdict_on(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                       const HostBuffer& buffer) {
    std::string text = fmt::format("Buffer {} {}", buffers.all.id_of(buffer).index + 1,
                                   how_it_was_used(recording, buffers, buffer));
    const auto* block = recording.trace().blocks.find(buffer.block);
    text += fmt::format(" {}{} at {:#x}", block != nullptr ? "" : "At least ", format_bytes(buffer.bytes),
                        buffer.address);
    if (recording.processes.size() > 1) text += " in " + recording.trace().processes[buffer.process].label();
    if (block != nullptr && block->flavour != trace::Flavour::pinned &&
        block->flavour != trace::Flavour::unknown)
        text += fmt::format(", obtained as {}", trace::name(block->flavour));
    if (!buffer.copies.empty())
        text += fmt::format("; {} went up and {} came down", format_bytes(buffer.uploaded),
                            format_bytes(buffer.downloaded));
    if (block != nullptr && !block->released_by) text += "; it was not seen to be released";
    return text + '.';
}

std::vector<Table::Column> use_columns() {
    return {{"at"}, {"use", Table::Align::left}, {"took"}, {"line", Table::Align::left}};
}

std::vector<std::string> use_cells(const analysis::Timeline& timeline, analysis::TimelineItem use) {
    const trace::Trace& trace = timeline.trace();
    const trace::Span span = timeline.span_of(use);
    const bool is_copy = use.kind == analysis::TimelineItem::Kind::copy;
    std::string what = timeline.label(use);
    if (is_copy) what += trace.copies[use.row].direction == trace::Direction::h2d ? " upload" : " download";
    const auto* site = trace.code.sites.find(trace.code.site_of(timeline.stack_of(use)));
    return {fmt::format("{:.6f} s", as_double(span.start - timeline.extent().start) / 1e9), what,
            is_copy && !trace.times_copies ? "-" : format_duration(span.duration()),
            site != nullptr ? site->label() : ""};
}

}  // namespace pinscope::report
