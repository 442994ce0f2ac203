#include "core/tracer/guard/guarded_pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <bit>
#include <utility>

#include "core/tracer/guard/signal_safe_lock.hpp"

namespace pinscope::capture {
namespace {

/// Enough to read a page of neighbours word by word. Each step costs two signals, some microseconds, so a
/// thread that spins on a neighbour would otherwise all but stop.
constexpr std::uint32_t most_steps = 1024;

constinit GuardedPages process_pages;

trace::Address page_floor(trace::Address address) {
    return address - address % getauxval(AT_PAGESZ);
}

trace::Address page_ceiling(trace::Address address) {
    return page_floor(address + getauxval(AT_PAGESZ) - 1);
}

bool protect(AddressRange pages, int protection) {
    return pages.is_empty() ||
           mprotect(std::bit_cast<void*>(pages.first), pages.end - pages.first, protection) == 0;
}

}  // namespace

AddressRange AddressRange::pages_round() const {
    return {page_floor(first), page_ceiling(end)};
}

AddressRange AddressRange::pages_within() const {
    return {page_ceiling(first), page_floor(end)};
}

std::optional<trace::Address> Guard::first_in(AddressRange bytes) const {
    AddressRange shared = target.shared_with(bytes);
    if (shared.is_empty()) return std::nullopt;
    if (const std::uint64_t column = (shared.first - target.first) % pitch.count; column >= width.count)
        shared.first += pitch.count - column;
    return shared.is_empty() ? std::nullopt : std::optional(shared.first);
}

GuardedPages& GuardedPages::all() {
    return process_pages;
}

GuardedPages::Owner GuardedPages::owner_at(const void* place) {
    return std::bit_cast<Owner>(place);
}

void GuardedPages::make_accessible(AddressRange pages) {
    ++changes_;
    protect(pages, PROT_READ | PROT_WRITE);
}

bool GuardedPages::close_but_for_openings(AddressRange pages) {
    while (!pages.is_empty()) {
        AddressRange next_open{pages.end, pages.end};
        for (const Opening& opening : openings()) {
            if (opening.pages.meets(pages) && opening.pages.first < next_open.first)
                next_open = opening.pages;
        }
        if (!protect({pages.first, next_open.first}, PROT_NONE)) return false;
        pages.first = next_open.end;
    }
    return true;
}

bool GuardedPages::close_guarded(AddressRange pages) {
    return std::ranges::all_of(
        guards(), [&](const Guard& guard) { return close_but_for_openings(guard.pages.shared_with(pages)); });
}

void GuardedPages::lift_if(auto test) {
    for (std::size_t at = guard_count_; at-- > 0;) {
        if (!test(guards_.at(at))) continue;
        const AddressRange pages = guards_.at(at).pages;
        make_accessible(pages);
        guards_.at(at) = guards_.at(--guard_count_);
        if (!close_guarded(pages)) has_given_up_ = true;
    }
}

bool GuardedPages::add(const Guard& guard) {
    const SignalSafeLock lock(lock_);
    if (guard_count_ == most_guards) return false;
    guards_.at(guard_count_++) = guard;
    ever_guarded_ = {std::min(ever_guarded_.is_empty() ? UINT64_MAX : ever_guarded_.first, guard.pages.first),
                     std::max(ever_guarded_.end, guard.pages.end)};
    if (close_but_for_openings(guard.pages)) return true;
    lift_if([&](const Guard& it) { return it.number == guard.number; });
    return false;
}

void GuardedPages::lift(Guard::Number number) {
    const SignalSafeLock lock(lock_);
    lift_if([&](const Guard& guard) { return guard.number == number; });
}

std::optional<GuardedPages::Touch> GuardedPages::touch(AddressRange bytes) {
    const SignalSafeLock lock(lock_);
    std::optional<Touch> latest;
    lift_if([&](const Guard& guard) {
        const auto address = guard.first_in(bytes);
        if (address && (!latest || latest->guard.number < guard.number)) latest = {guard, *address};
        return address.has_value();
    });
    return latest;
}

bool GuardedPages::add_opening(Owner owner, AddressRange pages) {
    if (opening_count_ == openings_.size()) {
        has_given_up_ = true;
        lift_if([&](const Guard& guard) { return guard.pages.meets(pages); });
        return false;
    }
    openings_.at(opening_count_++) = {owner, pages};
    for (const Guard& guard : guards()) {
        if (guard.pages.meets(pages)) make_accessible(guard.pages.shared_with(pages));
    }
    return true;
}

void GuardedPages::open(Owner owner, AddressRange bytes) {
    const SignalSafeLock lock(lock_);
    add_opening(owner, bytes.pages_round());
}

bool GuardedPages::open_guard_at(Owner owner, trace::Address address) {
    const SignalSafeLock lock(lock_);
    const auto has_page = [&](const Guard& guard) { return guard.pages.holds(address); };
    const auto guard = std::ranges::find_if(guards(), has_page);
    if (guard == guards().end()) return false;
    add_opening(owner, guard->pages);
    return true;
}

void GuardedPages::give_up(Guard& guard, AddressRange page) {
    has_given_up_ = true;
    const AddressRange before = guard.pages;
    guard.steps = 0;
    if (page.first == before.first) {
        guard.pages.first = page.end;
    } else if (page.end == before.end) {
        guard.pages.end = page.first;
    } else {  // Between its rows.
        guard.pages = {};
        page = before;
    }
    make_accessible(page);
    close_guarded(page);
}

bool GuardedPages::open_for_step(Owner owner, trace::Address address, bool can_step) {
    const SignalSafeLock lock(lock_);
    const AddressRange page = AddressRange{address, address + 1}.pages_round();
    bool is_guarded = false;
    for (Guard& guard : guards()) {
        if (guard.pages.holds(address) && (!can_step || ++guard.steps > most_steps)) give_up(guard, page);
        is_guarded = is_guarded || guard.pages.holds(address);
    }
    return is_guarded && add_opening(owner, page);
}

bool GuardedPages::close(Owner owner) {
    if (opening_count_ == 0) return false;
    const SignalSafeLock lock(lock_);
    bool had_any = false;
    for (std::size_t at = opening_count_; at-- > 0;) {
        if (openings_.at(at).owner != owner) continue;
        const AddressRange pages = openings_.at(at).pages;
        openings_.at(at) = openings_.at(--opening_count_);
        if (!close_guarded(pages)) has_given_up_ = true;
        had_any = true;
    }
    return had_any;
}

bool GuardedPages::is_worth_a_retry(std::uint32_t thread, trace::Address address) {
    const SignalSafeLock lock(lock_);
    if (!ever_guarded_.holds(address)) return false;
    // The next download may have closed the page again.
    if (std::ranges::any_of(guards(), [&](const Guard& guard) { return guard.pages.holds(address); }))
        return true;
    const Retry last = std::exchange(retries_.at(thread % retries_.size()), {thread, changes_});
    return last.thread != thread || last.changes != changes_;
}

void GuardedPages::lift_all_in_child() {
    lock_.unlock();
    const SignalSafeLock lock(lock_);
    opening_count_ = 0;
    for (const Guard& guard : guards()) make_accessible(guard.pages);
    guard_count_ = 0;
}

}  // namespace pinscope::capture
