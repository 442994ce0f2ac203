// The tracer's quick paths, each against the plain way to the same answer.
#include <gtest/gtest.h>

#include <random>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/event_log.hpp"

namespace pinscope::test {
namespace {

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
