#include "core/analysis/lab_map.hpp"

#include <set>

namespace pinscope::analysis {
namespace {

LabMap::Cell cell_for(std::span<const LabRow> rows, Verdict verdict) {
    std::set<trace::HostKind> kinds;
    std::size_t modes = 0;
    for (const LabRow& row : rows) {
        const lab::Case& asked = row.point.asked;
        if (asked.kernel != verdict.kernel || asked.size != verdict.size || row.point.wrong_result) continue;
        ++modes;
        if (asked.mode_label() == verdict.winner ||
            std::ranges::count(verdict.level_with_winner, asked.mode_label()) > 0)
            kinds.insert(row.seen.overall.value_or(trace::HostKind::unknown));
    }
    return {.verdict = std::move(verdict), .kinds = {kinds.begin(), kinds.end()}, .has_rivals = modes > 1};
}

}  // namespace

LabMap map_of(std::span<const LabRow> rows) {
    LabMap map;
    std::set<Bytes> sizes;
    for (const LabRow& row : rows) {
        sizes.insert(row.point.asked.size);
        if (std::ranges::count(map.kernels, row.point.asked.kernel) == 0)
            map.kernels.push_back(row.point.asked.kernel);
    }
    map.sizes.assign(sizes.begin(), sizes.end());
    for (std::size_t row = 0; row < map.kernels.size(); ++row) {
        for (std::size_t column = 0; column < map.sizes.size(); ++column) {
            auto verdict = judge(rows, map.kernels[row], map.sizes[column]);
            if (!verdict || verdict->size != map.sizes[column]) continue;
            LabMap::Cell& cell = map.cells.emplace_back(cell_for(rows, std::move(*verdict)));
            cell.row = row;
            cell.column = column;
        }
    }
    return map;
}

}  // namespace pinscope::analysis
