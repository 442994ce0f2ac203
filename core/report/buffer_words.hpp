#pragma once

#include "core/analysis/buffers.hpp"
#include "core/analysis/timeline/timeline.hpp"
#include "core/report/table.hpp"

// Whether an array is really pinned, or really zero-copy, in tables and in words. Buffers are numbered
// from 1.
namespace pinscope::report {

/// The first `most` of them. With a range, the uses are those that began in it.
Table buffer_table(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                   std::size_t most, std::optional<trace::Span> range = std::nullopt);

/// What the trace shows of one, in a few sentences.
std::string verdict_on(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                       const analysis::HostBuffer& buffer);

std::vector<Table::Column> use_columns();
std::vector<std::string> use_cells(const analysis::Timeline& timeline, analysis::TimelineItem use);

inline constexpr std::string_view buffer_table_key =
    "A pageable buffer is a stretch of addresses that copies touched. Its size and life are at least those "
    "shown, and "
    "arrays that had the same address count as one.";

}  // namespace pinscope::report
