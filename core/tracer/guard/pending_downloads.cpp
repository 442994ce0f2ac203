#include "core/tracer/guard/pending_downloads.hpp"

namespace pinscope::capture {
namespace {

/// A stream of unknown kind is taken to be ordered, so that no wait is overlooked.
bool waits_for_legacy(const events::StreamMade& stream) {
    return stream.kind == trace::StreamKind::blocking || stream.kind == trace::StreamKind::unknown;
}

}  // namespace

bool PendingDownloads::Download::is_awaited_with(const Stream& stream) const {
    return has(Kind::stream, stream.stream) ||
           (stream.kind == trace::StreamKind::legacy && has(Kind::blocking_stream_of, stream.context));
}

bool PendingDownloads::Download::precedes_work_in(const Stream& stream) const {
    return is_awaited_with(stream) ||
           (waits_for_legacy(stream) && has(Kind::legacy_stream_of, stream.context));
}

void PendingDownloads::Download::put_before(const Stream& stream) {
    if (!followers.emplace(Kind::stream, stream.stream).second) return;
    followers.emplace(Kind::context, stream.context);
    if (stream.kind == trace::StreamKind::legacy) followers.emplace(Kind::legacy_stream_of, stream.context);
    if (waits_for_legacy(stream)) followers.emplace(Kind::blocking_stream_of, stream.context);
}

void PendingDownloads::add(const Guard& guard, const Stream& stream) {
    downloads_.emplace_back(Download{guard}).put_before(stream);
}

void PendingDownloads::queue_work(const Stream& stream) {
    for (Download& download : downloads_) {
        if (download.precedes_work_in(stream)) download.put_before(stream);
    }
}

void PendingDownloads::record_event(Event event, const Stream& stream) {
    queue_work(stream);
    const std::pair follower(Kind::event, static_cast<std::uint64_t>(event));
    for (Download& download : downloads_) {
        download.followers.erase(follower);
        if (download.has(Kind::stream, stream.stream)) download.followers.insert(follower);
    }
}

void PendingDownloads::queue_wait(const Stream& stream, Event event) {
    for (Download& download : downloads_) {
        if (download.has(Kind::event, event) || download.precedes_work_in(stream))
            download.put_before(stream);
    }
}

void PendingDownloads::queue_wait_for_anything(const Stream& stream) {
    for (Download& download : downloads_) download.put_before(stream);
}

PendingDownloads::Numbers PendingDownloads::take_if(auto test) {
    Numbers taken;
    downloads_.remove_if([&](const Download& download) {
        if (!test(download)) return false;
        taken.push_back(download.guard.number);
        return true;
    });
    return taken;
}

PendingDownloads::Numbers PendingDownloads::take_before(const Stream& stream) {
    return take_if([&](const Download& it) { return it.is_awaited_with(stream); });
}

PendingDownloads::Numbers PendingDownloads::take_before(Event event) {
    return take_if([&](const Download& it) { return it.has(Kind::event, event); });
}

PendingDownloads::Numbers PendingDownloads::take_before(Context context) {
    return take_if(
        [&](const Download& it) { return context == Context{} || it.has(Kind::context, context); });
}

PendingDownloads::Numbers PendingDownloads::take_replaced_by(const Guard& guard, const Stream& stream) {
    return take_if([&](const Download& it) {
        return it.guard.target == guard.target && it.guard.width == guard.width &&
               it.guard.pitch == guard.pitch && it.precedes_work_in(stream);
    });
}

PendingDownloads::Numbers PendingDownloads::take_within(AddressRange bytes) {
    return take_if([&](const Download& it) { return it.guard.target.meets(bytes); });
}

PendingDownloads::Numbers PendingDownloads::take_oldest() {
    return take_if([&](const Download& it) { return &it == &downloads_.front(); });
}

}  // namespace pinscope::capture
