#include "core/tracer/deep/chunk_hasher.hpp"

#include <future>

#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

// With many helpers the caller only waits, unless they stall or serve another thread.
TEST(ChunkHasher, HashesEveryChunkWhoeverDoesTheWork) {
    const std::vector<char> data((4_MiB).count, 1);
    for (const int helpers : {0, 1, 8}) {
        capture::ChunkHasher hasher(helpers);
        const auto chunks_of = [&](Bytes bytes) {
            return hasher.hash(std::bit_cast<trace::Address>(data.data()), bytes, false).value().chunks;
        };
        const auto check = [&] {
            const auto all = chunks_of(4_MiB);
            const auto one = chunks_of(all.chunk).hashes;
            ASSERT_EQ(one.size(), 1U);
            EXPECT_THAT(all.hashes,
                        AllOf(testing::SizeIs(data.size() / all.chunk.count), testing::Each(one[0])))
                << helpers;
        };
        for (int time = 0; time < 5; ++time) {
            auto other = std::async(std::launch::async, check);
            check();
            other.get();
        }
    }
}

}  // namespace
}  // namespace pinscope::test
