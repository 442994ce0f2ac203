#include "core/tracer/poll_run.hpp"

#include <gtest/gtest.h>

namespace pinscope::test {
namespace {

using namespace std::chrono_literals;

/// A thread whose polls take a microsecond each.
class Polling : public testing::Test {
protected:
    void spin(Nanos time) {
        for (const Nanos end = now_ + time; now_ < end;) EXPECT_FALSE(ask(false));
    }
    void pause(Nanos time) { now_ += time; }
    /// Asks once more and is told yes; gives the wait that is logged.
    Nanos wait() { return ask(true).value_or(trace::Span{}).duration(); }

private:
    std::optional<trace::Span> ask(bool is_over) {
        now_ += 1us;
        return run_.add(this, {.start = now_ - 1us, .end = now_}, is_over);
    }

    capture::PollRun run_;
    Nanos now_{};
};

TEST_F(Polling, IsOneWaitThoughTheThreadLosesItsCore) {
    spin(10ms);
    for (int turn = 0; turn < 5; ++turn) {
        spin(3ms);
        pause(8ms);
    }
    EXPECT_EQ(wait(), 65ms + 1us);
}

TEST_F(Polling, BetweenPiecesOfWorkIsNoWait) {
    spin(200us);
    for (int piece = 0; piece < 100; ++piece) {
        spin(1us);
        pause(100us);
    }
    EXPECT_EQ(wait(), 1us);
}

TEST_F(Polling, GivenUpForLongerWorkIsNoWait) {
    spin(1ms);
    pause(20ms);
    EXPECT_EQ(wait(), 1us);
}

TEST_F(Polling, OfAnEarlierWaitExcusesNoPause) {
    spin(10ms);
    EXPECT_EQ(wait(), 10ms + 1us);
    spin(100us);
    pause(5ms);
    EXPECT_EQ(wait(), 1us);
}

}  // namespace
}  // namespace pinscope::test
