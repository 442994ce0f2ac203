#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

// A key, not thread_local: CUDA is still called from static destructors, after a thread_local is destroyed.
EventLog::EventLog() {
    pthread_key_create(&key_,
                       [](void* buffer) { static_cast<ThreadBuffer*>(buffer)->thread_has_ended = true; });
}

EventLog::~EventLog() {
    pthread_key_delete(key_);
}

EventLog::ThreadBuffer& EventLog::add_thread() {
    const std::scoped_lock lock(threads_mutex_);
    ThreadBuffer& buffer = threads_.emplace_back();
    pthread_setspecific(key_, &buffer);
    return buffer;
}

std::uint32_t EventLog::number_of(std::string_view text) {
    const std::scoped_lock lock(texts_mutex_);
    if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
    // Names that never repeat, such as "step 1234", must not fill the memory: forgotten ones are defined
    // again.
    text_bytes_ += Bytes{text.size() + 64};
    if (text_bytes_ > 16_MiB) {
        texts_.clear();
        text_bytes_ = 0_B;
    }
    const std::uint32_t number = ++last_text_;
    texts_.emplace(text, number);
    add(events::Text{.number = number, .text = std::string(text)});
    return number;
}

void EventLog::restate_texts() {
    const std::scoped_lock lock(texts_mutex_);
    for (const auto& [text, number] : texts_) add(events::Text{.number = number, .text = text});
}

std::string EventLog::drain() {
    if (const std::uint64_t lost = lost_.exchange(0); lost > 0) add(events::Loss{lost});
    std::string drained;
    const std::scoped_lock lock(threads_mutex_);
    threads_.remove_if([&](ThreadBuffer& buffer) {
        const bool has_ended = buffer.thread_has_ended;
        // Two encoders take turns, so the thread neither waits for a copy nor grows a new buffer.
        std::unique_lock buffer_lock(buffer.mutex);
        std::swap(buffer.encoder.encode(), buffer.spare);
        buffer_lock.unlock();
        if (buffer.spare.size() > 0) {
            buffer.spare.move_to(drained);
        } else {
            buffer.spare = {};
        }
        return has_ended;
    });
    return drained;
}

}  // namespace pinscope::capture
