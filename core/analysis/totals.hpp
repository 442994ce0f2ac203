#pragma once

#include <map>

#include "core/model/trace.hpp"

namespace pinscope::analysis {

struct TransferRow {
    trace::Direction direction = trace::Direction::unknown;
    trace::HostKind host_kind = trace::HostKind::unknown;
    std::uint64_t count = 0;
    std::optional<Bytes> bytes{};  ///< For mapped launches, known only where the link was measured.
    Nanos duration{};              ///< The device's time.
    bool is_timed = true;
};

/// Copies by direction and host kind, and launches that were given host memory, over any number of traces.
class Totals {
public:
    /// With `within`, only what began in that time.
    void add(const trace::Trace& trace, std::optional<trace::Span> within = std::nullopt);
    /// By the process's row.
    static std::vector<Totals> by_process(const trace::Trace& trace);

    [[nodiscard]] std::vector<TransferRow> transfers() const;
    /// What crossed between host and GPU, with both directions together.
    [[nodiscard]] std::vector<TransferRow> by_kind() const;
    [[nodiscard]] std::uint64_t kernel_count() const { return kernel_count_; }
    [[nodiscard]] std::uint64_t lost_records() const { return lost_records_; }

private:
    static void share_out(const trace::Trace& trace, std::optional<trace::Span> within,
                          const auto& totals_of);
    void add(trace::Direction direction, trace::HostKind kind, std::optional<Bytes> bytes,
             std::optional<Nanos> duration);

    std::map<std::pair<trace::Direction, trace::HostKind>, TransferRow> rows_;
    std::uint64_t kernel_count_ = 0;
    std::uint64_t lost_records_ = 0;
};

}  // namespace pinscope::analysis
