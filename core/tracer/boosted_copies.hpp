#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/boost/interface.hpp"
#include "core/io/native/events.hpp"

namespace pinscope::capture {

/// Joins the records of the pieces that boost cuts a copy into. The trace then has the one pageable copy that
/// the program asked for, from its first piece to its last, as CUPTI gives the driver's own. Any thread may
/// use it.
class BoostedCopies {
public:
    struct Whole {
        events::Correlation correlation{};
        Bytes bytes;
        std::optional<events::Copy> so_far{};
    };

    void add_piece(events::Correlation piece, std::shared_ptr<Whole> whole) {
        const std::scoped_lock lock(mutex_);
        pieces_[piece] = std::move(whole);
        is_any_ = true;
    }

    /// What to log for a record: itself, nothing for a piece, and the whole copy for its last.
    std::optional<events::Copy> join(const events::Copy& record) {
        if (!is_any_) return record;
        const std::scoped_lock lock(mutex_);
        const auto piece = pieces_.extract(record.work.correlation);
        if (!piece) return record;
        Whole& whole = *piece.mapped();
        events::Copy& copy = whole.so_far ? *whole.so_far : whole.so_far.emplace(record.work, 0_B);
        copy = {.work = {whole.correlation,
                         {std::min(copy.work.span.start, record.work.span.start),
                          std::max(copy.work.span.end, record.work.span.end)},
                         record.work.device,
                         record.work.stream},
                .bytes = copy.bytes + record.bytes,
                .direction = record.direction,
                .host_kind = trace::HostKind::pageable};
        return copy.bytes == whole.bytes ? whole.so_far : std::nullopt;
    }

private:
    std::mutex mutex_;
    std::atomic<bool> is_any_ = false;
    std::map<events::Correlation, std::shared_ptr<Whole>> pieces_;
};

/// A call of the program's that boost is looking at, or making in its own way. The driver never sees it.
struct BoostedCall {
    const boost::CopyCall* call = nullptr;
    std::shared_ptr<BoostedCopies::Whole> whole;  ///< From when boost has decided, and waits for the stream.
    std::uint32_t callback = 0;
    void* context = nullptr;
    std::uint64_t start = 0;
    bool was_staged = false;
};

}  // namespace pinscope::capture
