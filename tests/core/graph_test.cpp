#include <fmt/format.h>

#include <random>
#include <regex>

#include "core/analysis/graph/busy_times.hpp"
#include "core/analysis/graph/replay.hpp"
#include "core/io/import/open.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/replays.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

TEST(DependencyGraph, ReplaysEveryKeptRecordingToItsRecordedTimes) {
    int count = 0;
    for (const char* folder : {"tests/recordings", "docs/examples", "resources/lessons"}) {
        for (const auto& file : std::filesystem::recursive_directory_iterator(source_path(folder))) {
            if (file.path().extension() != ".pinscope") continue;
            SCOPED_TRACE(file.path());
            const auto recording = import::open({file.path()}).recording;
            if (recording) expect_faithful(*recording);
            count += recording ? 1 : 0;
        }
    }
    EXPECT_GT(count, 100);
}

TEST(BusyTimes, GiveOutEachMomentOnce) {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
    analysis::BusyTimes busy;
    std::vector<bool> is_taken(60'000);
    for (int round = 0; round < 6000; ++round) {
        std::size_t time = random() % 20'000;
        const Nanos from(time);
        const Nanos amount(1 + random() % (round % 500 == 499 ? 900 : 3));
        const auto near = is_taken.begin() + from.count();
        ASSERT_EQ(busy.free_in({from, from + 700ns}).count(), std::count(near, near + 700, false));
        for (Nanos left = amount; left > 0ns; is_taken[time++] = true) left -= is_taken[time] ? 0ns : 1ns;
        ASSERT_EQ(busy.take(from, amount), Nanos(time));
    }
}

class RandomSchedules {
public:
    explicit RandomSchedules(unsigned seed) : random_(seed) {}

    std::string thread(unsigned number, unsigned streams) {
        std::string body = fmt::format("up {}M pageable on={}", 16 + below(48), below(streams));
        for (unsigned left = 2 + below(8); left > 0; --left) body += ", " + action(number, below(streams));
        return fmt::format("t{0} process={1} gpu={2} start={3}us: 60*({4}), sync\n", number, below(4) / 3,
                           below(4) / 3, below(5000), body);
    }

    unsigned below(unsigned end) { return static_cast<unsigned>(random_() % end); }

private:
    std::string action(unsigned thread, unsigned stream) {
        const unsigned time = 1 + below(1500);
        const std::array actions{fmt::format("kernel {}us k{}", time, below(3)),
                                 fmt::format("kernel {}us", time),
                                 fmt::format("graph {} {}us", 2 + below(4), time / 4 + 1),
                                 fmt::format("up {}K pinned async", time * 16),
                                 fmt::format("down {}K pinned{}", time * 8, below(2) == 0 ? " async" : ""),
                                 fmt::format("work {}us", time),
                                 fmt::format("record e{}", thread),
                                 fmt::format("wait e{}", thread),
                                 fmt::format("await e{}", thread),
                                 std::string("callback"),
                                 std::string("sync")};
        return fmt::format("{} on={}", actions.at(below(actions.size())), stream);
    }

    std::mt19937 random_;
};

TEST(DependencyGraph, ReplaysRandomSchedulesToTheirRecordedTimes) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        RandomSchedules random(seed);
        std::string schedule;
        for (unsigned thread = 1 + random.below(4); thread > 0; --thread)
            schedule += random.thread(thread, 4);
        SCOPED_TRACE(schedule);
        const Simulated run(schedule);
        expect_faithful(run.recording());
        expect_faithful(run.imported().recording());
    }
}

TEST(DependencyGraph, PredictsWhenRandomSchedulesWouldEndWithPinnedMemory) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        const std::string schedule = RandomSchedules(seed).thread(0, 3);
        const analysis::Subject subject(Simulated(schedule).recording());
        const analysis::Schedule timed(subject);
        analysis::Edits edits;
        for (std::uint32_t row = 0; row < subject.trace().copies.size(); ++row) {
            const trace::Copy& copy = subject.trace().copies[row];
            if (copy.host_kind == trace::HostKind::pageable)
                edits.copies.push_back(
                    {row, subject.costs.on_the_link(copy.direction, copy.bytes), 4us, true});
        }
        const Nanos predicted = analysis::Replay(subject, timed.graph, timed.threads)
                                    .play(std::array{&std::as_const(edits)})
                                    .at(0) -
                                subject.extent.start;
        const Nanos real =
            Simulated(std::regex_replace(schedule, std::regex("pageable"), "pinned")).duration();
        EXPECT_NEAR(as_double(predicted - real) / as_double(subject.extent.duration()), 0, 0.05) << schedule;
    }
}

}  // namespace
}  // namespace pinscope::test
