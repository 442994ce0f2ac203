#pragma once

#include <chrono>
#include <memory>

#include "core/cuda/memory.hpp"

struct CUevent_st;
struct CUstream_st;

namespace pinscope::cuda {

/// A place in a stream's work.
class Event {
public:
    enum class Timing : std::uint8_t { off, on };
    explicit Event(Timing timing = Timing::off);

    [[nodiscard]] bool is_reached() const;
    void synchronize() const;

    /// Both events need Timing::on, and must have been reached.
    [[nodiscard]] std::chrono::nanoseconds time_since(const Event& earlier) const;

    [[nodiscard]] CUevent_st* handle() const { return event_.get(); }

private:
    std::unique_ptr<CUevent_st, void (*)(CUevent_st*)> event_;
};

/// A queue of GPU work that does not wait for the default stream.
class Stream {
public:
    Stream();

    /// The two ends must be of one size. With pageable memory the call may hold the CPU until the copy is
    /// over.
    void upload(DeviceSpan destination, ConstHostSpan source) const;
    void download(HostSpan destination, DeviceSpan source) const;
    void fill(DeviceSpan destination, std::byte value) const;

    void record(const Event& event) const;
    void wait_for(const Event& event) const;
    void synchronize() const;

    [[nodiscard]] CUstream_st* handle() const { return stream_.get(); }

private:
    std::unique_ptr<CUstream_st, void (*)(CUstream_st*)> stream_;
};

/// Throws std::invalid_argument unless the two ends of a copy are of one size.
void require_same_size(ConstHostSpan host, DeviceSpan device);

}  // namespace pinscope::cuda
