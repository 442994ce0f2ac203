// The tracer's quick paths, each against the plain way to the same answer.
#include <gtest/gtest.h>

#include <random>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/event_log.hpp"
#include "core/tracer/quick_clock.hpp"

namespace pinscope::test {
namespace {

using namespace std::chrono_literals;

TEST(EventLog, GivesTheBytesOfEncodingEachEventAtOnce) {
    std::mt19937 random(11);
    capture::EventLog log;
    events::Encoder plain;
    const auto add = [&](const auto& event) {
        log.add(event);
        plain.add(event);
    };
    for (int drain = 0; drain < 200; ++drain) {
        for (auto left = random() % 400; left > 0; --left) {
            const auto number = static_cast<std::uint32_t>(random());
            add(events::Call{.correlation = events::Correlation{number},
                             .span = {Nanos(number), Nanos(number) * 2}});
            if (number % 3 == 0) add(events::CallTarget{.stream = number, .event = random()});
            if (number % 101 == 0) add(events::Text{number, std::string(number % 500, 'x')});
            if (number % 103 == 0) log.catch_up();
        }
        ASSERT_EQ(log.drain(), plain.take()) << "drain " << drain;
    }
}

/// A processor and its clock, where a reading is now and then interrupted.
struct Timepiece {
    /// How far the worst of many readings is from the truth.
    Nanos worst_error(int readings) {
        Nanos worst{};
        for (Nanos last = Nanos::min(); readings > 0; --readings) {
            pass(random() % 5000);
            const Nanos before = truth();
            const Nanos read = clock.now([&] { return ticks; }, [&] { return read_truly(); });
            EXPECT_GE(read, std::exchange(last, read));
            worst = std::max({worst, before - read, read - truth()});
        }
        return worst;
    }
    Nanos read_truly() {
        ++true_readings;
        pass(random() % 50 == 0 ? 100'000 : 60);
        const Nanos time = truth();
        pass(random() % 50 == 0 ? 100'000 : 20);
        return time;
    }
    void pass(std::uint64_t count) {
        ticks += has_counter ? count : 0;
        nanos += static_cast<double>(count) * nanos_per_tick;
    }
    [[nodiscard]] Nanos truth() const { return Nanos(static_cast<std::int64_t>(nanos)); }

    capture::QuickClock clock;
    std::mt19937 random{11};
    bool has_counter = true;
    std::uint64_t ticks = 0;
    double nanos = 1e12;
    double nanos_per_tick = 0.37;
    int true_readings = 0;
};

TEST(QuickClock, SeldomAsksAndStaysWithTheTrueClock) {
    Timepiece piece;
    piece.worst_error(20'000);
    piece.true_readings = 0;
    EXPECT_LT(piece.worst_error(50'000), 50ns);
    EXPECT_LT(piece.true_readings, 500);
    piece.nanos_per_tick *= 0.9995;
    EXPECT_LT(piece.worst_error(50'000), 1us);
}

TEST(QuickClock, FollowsAClockThatIsSetAndACounterThatJumps) {
    Timepiece piece;
    piece.worst_error(20'000);
    for (const double step : {3e9, -7e9}) {
        piece.nanos += step;
        piece.pass(1'000'000);
        EXPECT_LT(piece.worst_error(30'000), 50ns) << step;
    }
    piece.ticks -= 40'000'000;
    EXPECT_LT(piece.worst_error(30'000), 50ns);
}

TEST(QuickClock, AlwaysAsksWithNoCounter) {
    Timepiece piece{.has_counter = false};
    EXPECT_EQ(piece.worst_error(20'000), 0ns);
    EXPECT_EQ(piece.true_readings, 20'000);
}

TEST(BlockRegistry, FindsWhatASearchOfAllBlocksFinds) {
    constexpr std::uint64_t step = (512_KiB).count;
    std::mt19937 random(11);
    capture::BlockRegistry registry;
    capture::BlockRegistry::ThreadPart last;
    int hits = 0;
    for (int change = 0; change < 5000; ++change) {
        const trace::Address place = (1 + random() % 40) * step;
        if (const auto old = registry.find(place); old && random() % 4 != 0) {
            registry.remove(old->address, old->block);
        } else if (random() % 4 == 0) {
            registry.add(
                {{.block = registry.next_number(), .address = place, .bytes = {(1 + random() % 6) * step}}});
        }
        const auto blocks = registry.blocks();
        for (int question = 0; question < 8; ++question) {
            const trace::Address address = (1 + random() % 46) * step - random() % 2;
            const Bytes bytes{1 + random() % 2 + random() % 5 * step};
            const auto first = std::ranges::find_if(blocks, [&](const capture::LockedBlock& block) {
                return block.address < address + bytes.count && address < block.address + block.bytes.count;
            });
            const std::uint32_t wanted = first != blocks.end() ? first->block : 0;
            ASSERT_EQ(registry.overlapping(address, bytes), wanted) << "change " << change;
            ASSERT_EQ(registry.overlapping(address, bytes, last), wanted) << "change " << change;
            hits += wanted != 0 ? 1 : 0;
        }
    }
    EXPECT_GT(hits, 4000);
}

}  // namespace
}  // namespace pinscope::test
