#pragma once

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

namespace pinscope::capture {

/// Starts a thread of the tracer's. The program's signals must go to its own threads, so this one takes none.
std::thread start_own_thread(const char* name, auto work) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    return std::thread([name, work] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

}  // namespace pinscope::capture
