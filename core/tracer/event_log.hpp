#pragma once

#include <pthread.h>

#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

#include "core/tracer/batch_encoder.hpp"
#include "core/tracer/quick_lock.hpp"

namespace pinscope::capture {

/// Gathers events from any thread, each into a buffer of its own, until they are drained.
/// Lock order: the texts, the list of threads, a thread's buffer. None is held across a CUDA or CUPTI call.
class EventLog {
    struct ThreadBuffer {
        QuickLock mutex;
        BatchEncoder encoder;
        events::Encoder spare;  ///< Of the thread that drains.
        std::atomic<bool> thread_has_ended = false;
    };

public:
    /// Holds the calling thread's buffer for a few events that belong together.
    class Writer {
    public:
        void add(const auto& event) { buffer_->encoder.add(event); }

    private:
        friend class EventLog;
        explicit Writer(ThreadBuffer& buffer) : buffer_(&buffer), lock_(buffer.mutex) {}

        ThreadBuffer* buffer_;
        std::unique_lock<QuickLock> lock_;
    };

    EventLog();
    EventLog(const EventLog&) = delete;
    EventLog& operator=(const EventLog&) = delete;
    ~EventLog();

    Writer writer() {
        auto* buffer = static_cast<ThreadBuffer*>(pthread_getspecific(key_));
        return Writer(buffer != nullptr ? *buffer : add_thread());
    }
    void add(const auto& event) { writer().add(event); }
    /// Does now what the calling thread would do in a later add(), for when it has time to spare.
    void catch_up() { writer().buffer_->encoder.encode(); }

    /// The number of a text, which is defined in the log when it is first seen. Not while holding a Writer.
    [[gnu::cold]] std::uint32_t number_of(std::string_view text);

    /// Defines every text again, for a reader that did not see what was drained before.
    void restate_texts();

    /// Needs no memory, so it works when there is none.
    void count_lost(std::uint64_t records = 1) { lost_ += records; }

    std::string drain();

private:
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };

    [[gnu::cold]] ThreadBuffer& add_thread();

    pthread_key_t key_{};
    std::atomic<std::uint64_t> lost_ = 0;
    std::mutex threads_mutex_;
    std::list<ThreadBuffer> threads_;
    std::mutex texts_mutex_;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> texts_;
    Bytes text_bytes_;
    std::uint32_t last_text_ = 0;
};

}  // namespace pinscope::capture
