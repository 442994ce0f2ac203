#include "core/capture/event_log.hpp"

namespace pinscope::capture {

// A key, not thread_local: CUDA is still called from static destructors, after a thread_local is destroyed.
EventLog::EventLog() {
    pthread_key_create(&key_,
                       [](void* buffer) { static_cast<ThreadBuffer*>(buffer)->thread_has_ended = true; });
}

EventLog::~EventLog() {
    pthread_key_delete(key_);
}

EventLog::Writer EventLog::writer() {
    auto* buffer = static_cast<ThreadBuffer*>(pthread_getspecific(key_));
    if (buffer == nullptr) {
        const std::scoped_lock lock(threads_mutex_);
        buffer = &threads_.emplace_back();
        pthread_setspecific(key_, buffer);
    }
    return Writer(*buffer);
}

std::uint32_t EventLog::number_of(std::string_view text) {
    const std::scoped_lock lock(texts_mutex_);
    if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
    const auto number = static_cast<std::uint32_t>(texts_.size() + 1);
    texts_.emplace(text, number);
    add(events::Text{.number = number, .text = std::string(text)});
    return number;
}

void EventLog::restate_texts() {
    const std::scoped_lock lock(texts_mutex_);
    for (const auto& [text, number] : texts_) add(events::Text{.number = number, .text = text});
}

std::string EventLog::drain() {
    std::string drained;
    const std::scoped_lock lock(threads_mutex_);
    threads_.remove_if([&](ThreadBuffer& buffer) {
        const bool has_ended = buffer.thread_has_ended;
        std::unique_lock buffer_lock(buffer.mutex);
        const std::string part = buffer.encoder.take();
        buffer_lock.unlock();
        drained += part;
        return has_ended;
    });
    return drained;
}

}  // namespace pinscope::capture
