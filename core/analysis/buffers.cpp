#include "core/analysis/buffers.hpp"

namespace pinscope::analysis {
namespace {

using trace::HostKind;
using trace::Id;

void add_line(HostBuffer& buffer, Id<trace::Site> site) {
    if (site && std::ranges::find(buffer.lines, site) == buffer.lines.end()) buffer.lines.push_back(site);
}

/// Row for row with the trace's blocks.
std::vector<HostBuffer> locked_buffers(const Subject& subject) {
    const trace::Trace& trace = subject.trace();
    std::vector<HostBuffer> buffers;
    buffers.reserve(trace.blocks.size());
    for (const trace::HostBlock& block : trace.blocks) {
        const Nanos start = block.pinned_by ? trace.calls[block.pinned_by].span.start : subject.extent.start;
        const Nanos end = block.released_by ? trace.calls[block.released_by].span.end : subject.extent.end;
        const bool is_managed = block.flavour == trace::Flavour::managed;
        buffers.push_back({.kind = is_managed ? HostKind::managed : HostKind::pinned,
                           .block = trace.blocks.id_of(block),
                           .process = block.process,
                           .address = block.address,
                           .bytes = block.bytes,
                           .life = {start, std::max(start, end)}});
    }
    return buffers;
}

/// Gives each copy to its block, or to a new buffer with those that it lies within or adjoins, as the slices
/// of one array do. One that overlaps another only in part is taken for a later array in freed memory.
void share_out_copies(const Subject& subject, std::vector<HostBuffer>& buffers) {
    const trace::Trace& trace = subject.trace();
    std::vector<std::tuple<Id<trace::Process>, HostKind, trace::Address, std::uint32_t>> loose;
    for (std::uint32_t row = 0; row < trace.copies.size(); ++row) {
        const CopyFacts& facts = subject.copies[row];
        if (!crosses_link(trace.copies[row])) continue;
        if (facts.block) {
            buffers[facts.block.index].copies.push_back(row);
        } else if (facts.host_address != 0) {
            loose.emplace_back(facts.process, trace.copies[row].host_kind, facts.host_address, row);
        }
    }
    std::ranges::sort(loose);
    HostBuffer* last = nullptr;
    for (const auto& [process, kind, address, row] : loose) {
        const trace::Copy& copy = trace.copies[row];
        const Bytes reach = copy.request ? trace.requests[copy.request].reach : copy.bytes;
        const auto is_part_of = [&, start = address](const HostBuffer& buffer) {
            const Bytes offset{start - buffer.address};
            return offset == 0_B || offset == buffer.bytes || offset + reach <= buffer.bytes;
        };
        if (last == nullptr || last->process != process || last->kind != kind || !is_part_of(*last))
            last = &buffers.emplace_back(
                HostBuffer{.kind = kind, .process = process, .address = address, .life = copy.span});
        last->bytes = std::max(last->bytes, Bytes{address - last->address} + reach);
        last->life = {std::min(last->life.start, copy.span.start), std::max(last->life.end, copy.span.end)};
        last->copies.push_back(row);
    }
}

void sum_copies(const RecordingAnalysis& recording, HostBuffer& buffer) {
    trace::sort_by(buffer.copies, std::identity());
    for (const std::uint32_t row : buffer.copies) {
        const trace::Copy& copy = recording.trace().copies[row];
        (copy.direction == trace::Direction::h2d ? buffer.uploaded : buffer.downloaded) += copy.bytes;
        if (copy.host_kind == HostKind::pageable) ++buffer.pageable_copies;
        if (staging_of(recording.staging, row) != nullptr) ++buffer.staged_copies;
        add_line(buffer, recording.subject->copies[row].site);
    }
    if (buffer.pageable_copies > 0 && buffer.pageable_copies == buffer.copies.size())
        buffer.kind = HostKind::pageable;
}

void share_out_launches(const trace::Trace& trace, std::vector<HostBuffer>& buffers) {
    for (std::uint32_t row = 0; !trace.host_pointers.empty() && row < trace.launches.size(); ++row) {
        for (const trace::HostPointer& pointer : trace.pointers_of(trace.launches[row])) {
            if (!pointer.block) continue;
            HostBuffer& buffer = buffers[pointer.block.index];
            if (buffer.launches.empty() || buffer.launches.back() != row) buffer.launches.push_back(row);
            if (buffer.kind != HostKind::managed) buffer.kind = HostKind::mapped;
            add_line(buffer, trace.site_of(trace.launches[row].origin));
        }
    }
}

/// For each block that a finding calls unused, the busiest pageable buffer of the line that it names instead.
/// The buffers are in order of their traffic.
std::map<std::size_t, std::size_t> replacements_in(const RecordingAnalysis& recording,
                                                   const std::vector<HostBuffer>& buffers) {
    std::map<Id<trace::Site>, Id<trace::Site>> line_instead;
    for (const Finding& finding : recording.findings.found) {
        if (finding.id == "pinned-unused" && !finding.related_sites.empty())
            line_instead[finding.site] = finding.related_sites.front();
    }
    std::map<std::size_t, std::size_t> replacements;
    if (line_instead.empty()) return replacements;
    std::map<std::pair<Id<trace::Process>, Id<trace::Site>>, std::size_t> busiest;
    for (std::size_t at = 0; at < buffers.size(); ++at) {
        if (buffers[at].kind != HostKind::pageable) continue;
        for (const auto site : buffers[at].lines) busiest.try_emplace({buffers[at].process, site}, at);
    }
    for (std::size_t at = 0; at < buffers.size(); ++at) {
        const auto line = line_instead.find(recording.subject->site_of(buffers[at].block));
        if (buffers[at].is_used() || line == line_instead.end()) continue;
        if (const auto other = busiest.find({buffers[at].process, line->second}); other != busiest.end())
            replacements[at] = other->second;
    }
    return replacements;
}

}  // namespace

std::optional<Buffers> buffers_of(const RecordingAnalysis& recording) {
    if (!recording.recording().has(trace::Capability::host_addresses)) return std::nullopt;
    std::vector<HostBuffer> found = locked_buffers(*recording.subject);
    share_out_copies(*recording.subject, found);
    for (HostBuffer& buffer : found) sum_copies(recording, buffer);
    share_out_launches(recording.trace(), found);
    std::ranges::stable_sort(found, std::greater(), [](const HostBuffer& it) {
        return std::pair(it.uploaded.count + it.downloaded.count + it.bytes.count * it.launches.size(),
                         it.bytes);
    });

    Buffers buffers{.saw_every_use = recording.findings.why_not_evaluated("pinned-unused") == nullptr};
    std::vector<Id<HostBuffer>> ids(found.size());
    const auto place = [&](std::size_t at) {
        if (!ids[at]) ids[at] = buffers.all.add(std::move(found[at]));
        return ids[at];
    };
    for (const auto& [dropped, instead] : replacements_in(recording, found)) {
        const auto block = place(dropped);
        const auto array = place(instead);
        buffers.all[block].replaced_by = array;
        if (!buffers.all[array].replaces) buffers.all[array].replaces = block;
    }
    for (std::size_t at = 0; at < found.size(); ++at) place(at);
    return buffers;
}

}  // namespace pinscope::analysis
