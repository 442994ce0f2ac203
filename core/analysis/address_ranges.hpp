#pragma once

#include <map>

#include "core/model/trace.hpp"

namespace pinscope::analysis {

/// A set of bytes, kept as ranges that neither overlap nor touch.
class AddressRanges {
public:
    void add(trace::Address start, trace::Address end) {
        if (start >= end) return;
        auto next = starts_by_end_.lower_bound(start);
        if (next != starts_by_end_.end() && next->second <= start && end <= next->first) return;
        for (; next != starts_by_end_.end() && next->second <= end; next = starts_by_end_.erase(next)) {
            start = std::min(start, next->second);
            end = std::max(end, next->first);
        }
        starts_by_end_[end] = start;
    }

    [[nodiscard]] bool covers(trace::Address start, trace::Address end) const {
        const auto next = starts_by_end_.lower_bound(end);
        return next != starts_by_end_.end() && next->second <= start;
    }
    [[nodiscard]] std::vector<Bytes> sizes() const {
        std::vector<Bytes> all;
        all.reserve(count());
        for (const auto& [end, start] : starts_by_end_) all.push_back({end - start});
        return all;
    }
    [[nodiscard]] std::size_t count() const { return starts_by_end_.size(); }
    [[nodiscard]] Bytes total() const {
        Bytes sum;
        for (const auto& [end, start] : starts_by_end_) sum += Bytes{end - start};
        return sum;
    }

private:
    std::map<trace::Address, trace::Address> starts_by_end_;
};

}  // namespace pinscope::analysis
