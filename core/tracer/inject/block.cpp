// What the Python package calls, to record a block of a process that is already running.
#include <deque>

#include "core/base/text.hpp"
#include "core/tracer/inject/tracer.hpp"

namespace pinscope::inject {
namespace {

/// As the command line's exit statuses.
enum Outcome : int { worked = 0, refused = 2, no_gpu = 3 };

/// Each block has a tracer of its own, which holds some of a process's 1,024 thread keys. A callback may
/// still be under way in the last one, but not in one so many blocks back.
constexpr std::size_t ended_tracers_kept = 8;

struct Blocks {
    pid_t process = getpid();
    std::mutex mutex;
    std::unique_ptr<Tracer> running;
    std::deque<std::unique_ptr<Tracer>> ended;

    /// Never destroyed. A child of fork() leaves its parent's alone.
    static Blocks& all() {
        static std::atomic<Blocks*> blocks = new Blocks;
        if (blocks.load()->process != getpid()) blocks = new Blocks;
        return *blocks;
    }

    void retire_running() {
        ended.push_back(std::move(running));
        if (ended.size() > ended_tracers_kept) ended.pop_front();
    }
};

void require_no_injection() {
    const char* other = std::getenv("CUDA_INJECTION64_PATH");
    if (other == nullptr || *other == '\0') return;
    if (contains(other, "libpinscope-inject"))
        throw InputError(
            "`pinscope record` is recording this whole process already, so a block cannot be: run without "
            "it");
    throw InputError(
        "another profiler has set CUDA_INJECTION64_PATH, and CUPTI serves one at a time: run without it");
}

void begin_block(const char* settings, const char* package_folders) {
    require_no_injection();
    Blocks& blocks = Blocks::all();
    const std::scoped_lock lock(blocks.mutex);
    if (blocks.running)
        throw InputError("a block of this process is being recorded already, and blocks cannot nest");
    blocks.running = std::make_unique<Tracer>(wire::Settings::decode(settings));
    try {
        const auto folders = split(package_folders, ':');
        blocks.running->begin_block({folders.begin(), folders.end()});
    } catch (const std::exception&) {
        blocks.retire_running();
        throw;
    }
}

}  // namespace
}  // namespace pinscope::inject

/// `package_folders` is Python's search path, with colons. Unless it returns 0, `problem` says why.
extern "C" int pinscope_begin_block(const char* settings, const char* package_folders, char* problem,
                                    std::size_t room) {
    using namespace pinscope;
    try {
        inject::begin_block(settings, package_folders);
        return inject::worked;
    } catch (const std::exception& error) {
        std::snprintf(problem, room, "%s", error.what());
        const bool lacks_cupti = dynamic_cast<const GpuError*>(&error) != nullptr &&
                                 dynamic_cast<const capture::AnotherProfiler*>(&error) == nullptr;
        return lacks_cupti ? inject::no_gpu : inject::refused;
    }
}

/// Returns when the recorder has been sent all of the block.
extern "C" void pinscope_end_block() {
    auto& blocks = pinscope::inject::Blocks::all();
    const std::scoped_lock lock(blocks.mutex);
    if (!blocks.running) return;
    blocks.running->end_block();
    blocks.retire_running();
}
