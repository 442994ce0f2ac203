#include "core/tracer/deep/fingerprinter.hpp"

#include "core/tracer/deep/value_survey.hpp"
#include "core/tracer/driver_queries.hpp"
#include "core/tracer/guard/guarded_pages.hpp"

namespace pinscope::capture {
namespace {

using trace::Moment;

constexpr std::size_t most_pending = 4096;

}  // namespace

Fingerprinter::Fingerprinter(const Cupti& cupti, const BlockRegistry& blocks, EventLog& log, Notes& notes)
    : cupti_(&cupti), blocks_(&blocks), log_(&log), notes_(&notes), chunks_(log) {}

std::optional<ChunkHasher::Result> Fingerprinter::read(const events::Fingerprint& range,
                                                       const std::optional<LockedBlock>& locked) {
    std::optional<GuardedPages::Opened> opened;
    if (locked && GuardedPages::all().is_in_use())
        opened.emplace(AddressRange{range.address, range.address + range.bytes.count});
    const bool may_vanish = locked && !locked->is_safe_to_read;
    auto data = hasher_.hash(range.address, range.bytes, may_vanish);
    if (!data || range.moment != Moment::queued || range.bytes < least_surveyed) return data;
    if (const auto values = survey_values(range.address, range.bytes, data->hash, may_vanish))
        log_->add(events::ValueSurvey{range.correlation, range.address, *values});
    return data;
}

bool Fingerprinter::take(events::Fingerprint& range, std::uint32_t thread, std::uint32_t block) {
    const auto locked = block != 0 ? blocks_->find(range.address) : std::nullopt;
    if (block != 0 && (!locked || locked->block != block ||
                       range.address + range.bytes.count > locked->address + locked->bytes.count)) {
        return false;
    }
    const auto give_up = [&] {
        notes_->add({"data-not-read",
                     "Some pinned memory is write-combined or closed to the CPU, so --deep did not look at "
                     "its data."});
        return false;
    };
    if (locked && (locked->is_alias || !locked->is_quick_to_read())) return give_up();
    range.span.start = cupti_->now();
    auto data = read(range, locked);
    range.hash = data ? data->hash : 0;
    if (data && range.moment == Moment::queued) chunks_.add(range.address, range.bytes, std::move(*data));
    range.span.end = cupti_->now();
    log_->add(events::Pause{.span = range.span, .thread = thread});
    if (!data) return give_up();
    log_->add(range);
    return true;
}

void Fingerprinter::before_copy(const Subject& call, const AskedCopy& copy) {
    const std::uint32_t block = blocks_->overlapping(copy.source);
    // Without a first look, no later change of the data can be taken for a race.
    if (block == 0 || !copy.is_contiguous() || copy.reads_in_call) return;
    events::Fingerprint range{.correlation = call.correlation,
                              .address = copy.source,
                              .bytes = copy.bytes,
                              .moment = Moment::queued};
    const std::scoped_lock lock(mutex_);
    take(range, call.thread, block);
}

void Fingerprinter::after_copy(const Subject& call, const AskedCopy& copy) {
    if (!copy.is_contiguous() || copy.bytes == 0_B) return;
    after_copy_at(HostEnd::source, call, copy);
    after_copy_at(HostEnd::destination, call, copy);
}

void Fingerprinter::after_copy_at(HostEnd end, const Subject& call, const AskedCopy& copy) {
    const bool is_upload = end == HostEnd::source;
    events::Fingerprint range{.correlation = call.correlation,
                              .address = is_upload ? copy.source : copy.destination,
                              .bytes = copy.bytes,
                              .moment = is_upload ? Moment::queued : Moment::arrived};
    const std::uint32_t block = blocks_->overlapping(range.address, range.bytes);
    if (block == 0) {
        const bool may_be_host = copy.host_end == end || copy.host_end == HostEnd::unknown;
        // A batch may not have touched the memory yet, and the host's end may be managed memory.
        if (may_be_host && copy.is_alone && is_pageable(range.address)) take(range, call.thread, 0);
        return;
    }
    if (is_upload && (call.is_blocking || copy.reads_in_call)) return;
    const std::scoped_lock lock(mutex_);
    if (call.is_blocking) {
        take(range, call.thread, block);
        return;
    }
    if (is_upload) range.moment = Moment::awaited;
    look_again_later({.range = range, .block = block, .stream = call.stream, .order = ++order_});
}

void Fingerprinter::look_again_later(const Pending& copy) {
    // Of several downloads into one place, only the last one's data will be there.
    if (copy.range.moment == Moment::arrived) {
        std::erase_if(pending_, [&](const Pending& earlier) {
            return earlier.range.moment == Moment::arrived && earlier.range.address == copy.range.address;
        });
    }
    if (pending_.size() == most_pending) pending_.pop_front();
    pending_.push_back(copy);
    has_pending_ = true;
}

void Fingerprinter::event_recorded(const void* event, StreamKey stream) {
    const std::scoped_lock lock(mutex_);
    if (events_.size() == most_pending) events_.clear();
    events_[event] = {stream, order_};
}

void Fingerprinter::settle(const WaitTarget& target, std::uint32_t thread, Moment moment) {
    if (!has_pending_) return;
    const std::scoped_lock lock(mutex_);
    std::optional<StreamKey> stream = target.stream;
    std::uint64_t last = order_;
    if (target.event != nullptr) {
        const auto recorded = events_.find(target.event);
        if (recorded == events_.end()) return;
        std::tie(stream, last) = recorded->second;
    }
    std::map<std::pair<trace::Address, Bytes>, events::Fingerprint> taken;
    std::erase_if(pending_, [&](Pending pending) {
        if ((stream && pending.stream != *stream) || pending.order > last) return false;
        auto& range = pending.range;
        if (range.moment != moment) return moment == Moment::arrived;
        if (const auto same = taken.find({range.address, range.bytes}); same != taken.end()) {
            same->second.correlation = range.correlation;
            log_->add(same->second);
        } else if (take(range, thread, pending.block)) {
            taken[{range.address, range.bytes}] = range;
        }
        return true;
    });
    has_pending_ = !pending_.empty();
}

void Fingerprinter::before_release(std::uint32_t block) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(pending_, [&](const Pending& pending) { return block == 0 || pending.block == block; });
}

}  // namespace pinscope::capture
