#pragma once

#include "core/analysis/lab_analysis.hpp"

namespace pinscope::analysis {

/// Which kind of memory wins, for each kernel and size.
struct LabMap {
    struct Cell {
        std::size_t row = 0;
        std::size_t column = 0;
        Verdict verdict;
        std::vector<trace::HostKind>
            kinds;  ///< That the traces of the winner, and those level with it, showed.
        bool has_rivals = false;

        [[nodiscard]] bool is_level() const { return kinds.size() > 1; }
    };

    std::vector<std::string> kernels;
    std::vector<Bytes> sizes;
    std::vector<Cell> cells;  ///< Only where something was measured.
};

LabMap map_of(std::span<const LabRow> rows);

}  // namespace pinscope::analysis
