#pragma once

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

namespace pinscope {

/// Starts a thread in somebody else's program. The program's signals must go to its own threads, so this one
/// takes none but those in `taken`.
std::thread start_own_thread(const char* name, auto work, std::initializer_list<int> taken = {}) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int signal : taken) sigdelset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    return std::thread([name, work = std::move(work)] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

}  // namespace pinscope
