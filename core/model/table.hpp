#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <vector>

namespace pinscope::trace {

/// Names a row of a Table<Row>, or none.
template <class Row>
struct Id {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t index = none;

    explicit constexpr operator bool() const { return index != none; }
    constexpr auto operator<=>(const Id&) const = default;
};

/// Rows that other rows refer to.
template <class Row>
class Table {
public:
    Id<Row> add(Row row) {
        rows_.push_back(std::move(row));
        return id_of(rows_.back());
    }

    [[nodiscard]] const Row& operator[](Id<Row> id) const { return rows_.at(id.index); }
    [[nodiscard]] Row& operator[](Id<Row> id) { return rows_.at(id.index); }
    [[nodiscard]] const Row* find(Id<Row> id) const { return id ? &rows_.at(id.index) : nullptr; }
    [[nodiscard]] Id<Row> id_of(const Row& row) const {
        return {static_cast<std::uint32_t>(&row - rows_.data())};
    }

    [[nodiscard]] std::size_t size() const { return rows_.size(); }
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] auto begin() const { return rows_.begin(); }
    [[nodiscard]] auto end() const { return rows_.end(); }
    [[nodiscard]] auto begin() { return rows_.begin(); }
    [[nodiscard]] auto end() { return rows_.end(); }

private:
    std::vector<Row> rows_;
};

}  // namespace pinscope::trace
