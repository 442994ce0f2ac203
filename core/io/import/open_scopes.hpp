#pragma once

#include <deque>

#include "core/model/trace.hpp"

namespace pinscope::import {

inline constexpr std::size_t deepest_stack = 512;

/// Calls `visit(item, open)` for each of a thread's items in order of start, with the scopes round it,
/// outermost first. Items and scopes have a `span`.
template <class Scope, class Item>
void visit_with_open_scopes(std::deque<Scope> scopes, std::vector<Item*> items, const auto& visit) {
    const auto start_of = [](const Item* item) { return item->span.start; };
    trace::sort_by(items, start_of);
    // Few scopes hold an item, and only those are worth sorting.
    std::erase_if(scopes, [&](const Scope& scope) {
        const auto first = std::ranges::lower_bound(items, scope.span.start, {}, start_of);
        return first == items.end() || start_of(*first) > scope.span.end;
    });
    trace::sort_by(scopes, [](const Scope& scope) { return std::pair(scope.span.start, -scope.span.end); });

    std::vector<const Scope*> open;
    auto next = scopes.begin();
    for (Item* item : items) {
        for (; next != scopes.end() && next->span.start <= item->span.start; ++next) {
            if (open.size() < 2 * deepest_stack) open.push_back(&*next);
        }
        std::erase_if(open, [&](const Scope* scope) {
            return scope->span.end < item->span.start + item->span.duration() / 2;
        });
        visit(*item, open);
    }
}

}  // namespace pinscope::import
