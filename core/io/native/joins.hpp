#pragma once

#include <algorithm>
#include <unordered_map>

#include "core/io/native/events.hpp"

// How events that name one another by number become rows that do so by id.
namespace pinscope::events {

/// Turns a process's own numbers into rows of the trace, making a row when a number is first met.
template <class Row>
class Numbering {
public:
    explicit Numbering(trace::Table<Row>& table) : table_(&table) {}

    trace::Id<Row> row_for(std::uint64_t number, const Row& fresh) {
        auto [entry, is_new] = rows_.try_emplace(number);
        if (is_new) entry->second = table_->add(fresh);
        return entry->second;
    }
    trace::Id<Row> row_or_none(std::uint32_t number, const Row& fresh = {}) {
        return number == 0 ? trace::Id<Row>{} : row_for(number, fresh);
    }
    [[nodiscard]] const auto& rows() const { return rows_; }

private:
    trace::Table<Row>* table_;
    std::unordered_map<std::uint64_t, trace::Id<Row>> rows_;
};

/// Rows that wait for the call with their correlation, which may arrive before or after them.
class Awaiting {
public:
    void add(Correlation correlation, std::size_t row) {
        if (correlation != Correlation::none)
            rows_.emplace_back(correlation, static_cast<std::uint32_t>(row));
    }

    /// Calls `link(row, other's row)` for each row with a match; of several matches, the last.
    void join(Awaiting& others, auto link) {
        sort();
        others.sort();
        auto next = others.rows_.begin();
        for (const auto& [correlation, row] : rows_) {
            while (next != others.rows_.end() && next->first <= correlation) ++next;
            if (next != others.rows_.begin() && (next - 1)->first == correlation)
                link(row, (next - 1)->second);
        }
    }

private:
    void sort() {
        if (!std::ranges::is_sorted(rows_)) std::ranges::stable_sort(rows_);
    }

    std::vector<std::pair<Correlation, std::uint32_t>> rows_;
};

}  // namespace pinscope::events
