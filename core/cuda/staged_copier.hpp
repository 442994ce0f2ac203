#pragma once

#include <memory>

#include "core/cuda/stream.hpp"

namespace pinscope::cuda {

struct StagingOptions {
    /// Helpers beside the calling thread. Negative: as many as the cores and their quota allow, up to 15.
    int threads = -1;
    unsigned slots = 8;
    Bytes slot_size = 4_MiB;

    /// The memory that is locked for each direction in use.
    [[nodiscard]] Bytes ring_size() const { return slot_size * slots; }
};

/// Copies pageable memory at nearly the speed of pinned, with little memory locked. The driver stages with
/// one thread, which is its limit; here several fill a small pinned ring while the GPU drains it.
/// Each call is ordered in its stream and returns when the copy is over. One thread at a time may call.
class StagedCopier {
public:
    struct Upload {
        DeviceSpan destination;
        ConstHostSpan source;
        const Stream* stream = nullptr;
    };
    struct Download {
        HostSpan destination;
        DeviceSpan source;
        const Stream* stream = nullptr;
    };

    explicit StagedCopier(const StagingOptions& options = {});
    StagedCopier(const StagedCopier&) = delete;
    StagedCopier& operator=(const StagedCopier&) = delete;
    ~StagedCopier();

    void upload(DeviceSpan destination, ConstHostSpan source, const Stream& stream);
    void download(HostSpan destination, DeviceSpan source, const Stream& stream);

    /// Both at once, which needs two streams.
    void exchange(const Upload& upload, const Download& download);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pinscope::cuda
