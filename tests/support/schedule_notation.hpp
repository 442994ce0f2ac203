#pragma once

#include "core/model/trace.hpp"

// A small notation for what threads do. Each line is a thread:
//
//     main: 100*(up 64M pageable, kernel 2ms, sync)
//     feeder process=2 gpu=1 rank=1 start=1s: 100*(up 8M pinned async on=1, sync on=1, post batch)
//
//     up|down SIZE pageable|pinned [async] [buffers=N]   a copy, from each of N buffers in turn
//     kernel TIME [NAME]          graph COUNT TIME       callback
//     kernel TIME late=TIME       if its stream has run dry, it first waits so long for another process
//     sync                        for the stream that `on` names, or else for all
//     record EVENT                wait EVENT             the stream waits     await EVENT   the thread does
//     work TIME                   sleep TIME
//     post QUEUE                  take QUEUE             waits for another thread's post
//     load TIME                   takes a batch from workers, which make one in that time
//     fetch TIME                  takes from a queue that is filled so often by a thread with no CUDA calls
//     begin NAME                  end                    a range; a name that ends in # is numbered
//
// `on=N` names a stream, of which 0 is the usual one. Each action is a line of schedule.py, counted from 1.
// Threads of one name run the same lines, with buffers of their own.
namespace pinscope::test {

struct Action {
    std::vector<std::string> words;
    std::map<std::string, std::string> settings;
    std::uint32_t line = 0;

    [[nodiscard]] bool has(std::string_view word) const { return std::ranges::count(words, word) > 0; }
    [[nodiscard]] std::uint32_t number(const std::string& key, std::uint32_t usual = 0) const;
};

struct ThreadPlan {
    Action heading;
    std::vector<Action> actions;  ///< With the repeats written out.
};

std::vector<ThreadPlan> parse_schedule(std::string_view text);

}  // namespace pinscope::test
