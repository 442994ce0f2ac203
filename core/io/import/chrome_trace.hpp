#pragma once

#include "core/io/import/json_cursor.hpp"
#include "core/model/trace.hpp"

// Chrome's trace format, which PyTorch's and XLA's profilers fill in ways of their own.
namespace pinscope::import {

/// Its views last as long as the cursor's.
struct ChromeEvent {
    std::string_view phase, category, name, pid, tid, start, duration;

    /// `argument(key)` must read or skip the value.
    void read(JsonCursor& json, const auto& argument) {
        json.object([&](std::string_view key) {
            if (key == "args" && json.peek() == '{') return json.object(argument);
            const auto value = json.scalar();
            if (key == "ph") phase = value;
            if (key == "cat") category = value;
            if (key == "name") name = value;
            if (key == "pid") pid = value;
            if (key == "tid") tid = value;
            if (key == "ts") start = value;
            if (key == "dur") duration = value;
        });
    }

    /// An impossible one if its times cannot be read.
    [[nodiscard]] trace::Span span() const {
        const auto from = from_microseconds(start);
        const auto length = from_microseconds(duration);
        return from && length ? trace::Span{*from, *from + *length} : trace::Span{Nanos(-1), Nanos(-1)};
    }
};

struct ChromeTraceShape {
    bool has_event_list = false;
    bool is_whole = false;
};

/// Walks a document, or a bare list of events. `property(key)` must read or skip a member of the document,
/// and `event()` must read an event. Both run under JsonCursor::attempt.
ChromeTraceShape read_chrome_trace(JsonCursor& json, const auto& property, const auto& event) {
    ChromeTraceShape shape;
    const auto read_events = [&] {
        shape.has_event_list = true;
        if (!json.attempt([&] { json.expect('['); })) return false;
        for (bool has_ended = false; !has_ended;) {
            const auto read_one = [&] {
                json.take(',');
                has_ended = json.take(']');
                if (!has_ended) event();
            };
            if (!json.attempt(read_one)) return false;
        }
        return true;
    };
    bool is_bare = false;
    if (!json.attempt([&] { is_bare = json.peek() == '['; })) return shape;
    if (is_bare) return {.has_event_list = true, .is_whole = read_events()};

    json.expect('{');
    while (!shape.is_whole) {
        bool is_at_events = false;
        const auto read_member = [&] {
            json.take(',');
            shape.is_whole = json.take('}');
            if (shape.is_whole) return;
            const auto key = json.key();
            is_at_events = key == "traceEvents";
            if (!is_at_events) property(key);
        };
        if (!json.attempt(read_member) || (is_at_events && !read_events())) break;
    }
    return shape;
}

}  // namespace pinscope::import
