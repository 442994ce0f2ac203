#pragma once

#include <array>
#include <span>

#include "core/io/native/events.hpp"
#include "core/tracer/quick_lock.hpp"

namespace pinscope::capture {

/// From `first` to before `end`.
struct AddressRange {
    trace::Address first = 0;
    trace::Address end = 0;

    [[nodiscard]] bool is_empty() const { return first >= end; }
    [[nodiscard]] bool holds(trace::Address address) const { return first <= address && address < end; }
    [[nodiscard]] AddressRange shared_with(AddressRange other) const {
        return {std::max(first, other.first), std::min(end, other.end)};
    }
    [[nodiscard]] bool meets(AddressRange other) const { return !shared_with(other).is_empty(); }
    /// The pages that hold any of it.
    [[nodiscard]] AddressRange pages_round() const;
    [[nodiscard]] AddressRange pages_within() const;
    bool operator==(const AddressRange&) const = default;
};

/// The target of one download.
struct Guard {
    enum class Number : std::uint64_t {};

    Number number{};  ///< A later download has a higher one.
    events::Correlation call{};
    std::uint32_t thread = 0;  ///< That made the call.
    AddressRange target;
    Bytes width;  ///< Of each row, which begins `pitch` after the last.
    Bytes pitch;
    AddressRange pages;       ///< Those that are closed for it.
    std::uint32_t steps = 0;  ///< Touches of its neighbours so far.

    /// The first of these bytes that the download writes.
    [[nodiscard]] std::optional<trace::Address> first_in(AddressRange bytes) const;
};

/// Keeps pages closed to the CPU. The GPU's copy engine does not use the CPU's page tables, and writes them
/// all the same. A page is closed while any guard has it and no opening does.
///
/// There is one in a process, and it is never destroyed, since a fault may come at any time. Its tables have
/// fixed sizes, and everything here is safe in a signal handler.
class GuardedPages {
public:
    /// Each costs the process up to two of its 65,530 mappings.
    static constexpr std::size_t most_guards = 1024;

    /// Whose opening it is: a thread's number, or the address of something that lives as long.
    enum class Owner : std::uintptr_t {};
    struct Touch {
        Guard guard;
        trace::Address address = 0;
    };

    /// Lets the tracer read memory that may be guarded, on any thread.
    class Opened {
    public:
        explicit Opened(AddressRange bytes) { all().open(owner_at(this), bytes); }
        Opened(const Opened&) = delete;
        Opened& operator=(const Opened&) = delete;
        ~Opened() { all().close(owner_at(this)); }
    };

    static GuardedPages& all();
    static Owner owner_at(const void* place);

    /// Before the first guard. Until then, nothing needs opening.
    void begin_use() { is_in_use_ = true; }
    [[nodiscard]] bool is_in_use() const { return is_in_use_; }

    /// False if the pages cannot be closed.
    bool add(const Guard& guard);
    void lift(Guard::Number number);
    /// Lifts the guards of every target that has any of these bytes, and gives the latest.
    std::optional<Touch> touch(AddressRange bytes);

    void open(Owner owner, AddressRange bytes);
    /// Opens all the pages of a guard that has this one. False if there is none.
    bool open_guard_at(Owner owner, trace::Address address);
    /// Opens a page for one instruction that touches a target's neighbour. False if no guard has the page, or
    /// none does any longer: a guard gives up a page that is touched too often, or that `can_step` rules out.
    bool open_for_step(Owner owner, trace::Address address, bool can_step);
    /// False if it had none.
    bool close(Owner owner);

    /// Whether a fault at this address may have met a guard that was lifted before the handler ran. If it
    /// comes again with nothing changed, it is the program's own.
    bool is_worth_a_retry(std::uint32_t thread, trace::Address address);

    /// Whether a guard has given up a page.
    [[nodiscard]] bool has_given_up() const { return has_given_up_; }
    /// In a child of fork(), where another thread may have held the lock.
    void lift_all_in_child();

private:
    struct Opening {
        Owner owner{};
        AddressRange pages;
    };
    struct Retry {
        std::uint32_t thread = 0;
        std::uint64_t changes = 0;
    };

    // With the lock held.
    std::span<Guard> guards() { return std::span(guards_).first(guard_count_); }
    std::span<Opening> openings() { return std::span(openings_).first(opening_count_); }
    void lift_if(auto test);
    void give_up(Guard& guard, AddressRange page);
    bool add_opening(Owner owner, AddressRange pages);
    void make_accessible(AddressRange pages);
    bool close_guarded(AddressRange pages);
    bool close_but_for_openings(AddressRange pages);

    QuickLock lock_;
    std::array<Guard, most_guards> guards_{};
    std::size_t guard_count_ = 0;
    std::array<Opening, 256> openings_{};
    std::atomic<std::size_t> opening_count_ = 0;
    std::array<Retry, 64> retries_{};
    std::uint64_t changes_ = 0;  ///< How often pages were made accessible.
    AddressRange ever_guarded_;
    std::atomic<bool> is_in_use_ = false;
    std::atomic<bool> has_given_up_ = false;
};

}  // namespace pinscope::capture
