#include "core/cuda/staged_copier.hpp"

#include <optional>

#include "core/cuda/staged_transfer.hpp"

namespace pinscope::cuda {

struct StagedCopier::State {
    explicit State(const StagingOptions& chosen)
        : options(chosen),
          threads(chosen.threads < 0 ? CopyCrew::usable_cores() : chosen.threads + 1),
          up(chosen.slot_size),
          down(chosen.slot_size) {}

    void begin(std::optional<StagedTransfer>& transfer, HostSpan host, DeviceSpan device,
               const Stream* stream, StagingRing& ring) {
        require_same_size(host, device);
        if (host.empty()) return;
        if (stream == nullptr) throw std::invalid_argument("a staged copy needs a stream");
        if (options.slots == 0 || options.slot_size == 0_B || options.slot_size.count % (64_KiB).count != 0)
            throw std::invalid_argument("a staging ring needs at least one slot, of a multiple of 64 KiB");
        ring.grow_to(options.slots, {});
        transfer.emplace(StagedTransfer::Ends{host, device, stream->handle(), &ring == &up}, ring, crew,
                         std::min(threads, CopyCrew::most_helpers + 1));
    }

    StagingOptions options;
    int threads;
    StagingRing up;
    StagingRing down;
    CopyCrew crew;
};

StagedCopier::StagedCopier(const StagingOptions& options) : state_(std::make_unique<State>(options)) {}
StagedCopier::~StagedCopier() = default;

void StagedCopier::upload(DeviceSpan destination, ConstHostSpan source, const Stream& stream) {
    exchange({.destination = destination, .source = source, .stream = &stream}, {});
}

void StagedCopier::download(HostSpan destination, DeviceSpan source, const Stream& stream) {
    exchange({}, {.destination = destination, .source = source, .stream = &stream});
}

void StagedCopier::exchange(const Upload& upload, const Download& download) {
    std::optional<StagedTransfer> up;
    std::optional<StagedTransfer> down;
    state_->begin(up, {const_cast<std::byte*>(upload.source.data()), upload.source.size()},
                  upload.destination, upload.stream, state_->up);
    state_->begin(down, download.destination, download.source, download.stream, state_->down);
    std::vector<StagedTransfer*> transfers;
    if (up) transfers.push_back(&*up);
    if (down) transfers.push_back(&*down);
    StagedTransfer::finish(transfers);
}

}  // namespace pinscope::cuda
