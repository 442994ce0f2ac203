// Makes a pageable copy with the staged copier, under the driver's own contract:
// - It begins when all earlier work of its stream is over, and so behind the default stream's barriers.
// - It returns when the copy is over: the source may be reused, and the target read.
// - After any failure the driver gets the whole call, and returns its own error. A copy made twice is the
// same.
#include "core/boost/engine/core_share.hpp"
#include "core/boost/engine/ring_stock.hpp"
#include "core/boost/engine/vetting.hpp"
#include "core/cuda/driver.hpp"

namespace pinscope::boost {
namespace {

/// Otherwise a wait of ours would spoil a graph that any thread is capturing in another stream.
class RelaxedCapture {
public:
    RelaxedCapture() { PINSCOPE_CALL(cuThreadExchangeStreamCaptureMode, &mode_); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;
    ~RelaxedCapture() { cuda::driver().cuThreadExchangeStreamCaptureMode(&mode_); }

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// It may write the source, as a host function does.
void await_earlier_work(const cuda::StagedTransfer::Ends& ends, const cuda::StagingRing& ring) {
    // Only real work waits behind the legacy stream: neither a wait nor an event does.
    if (ends.is_upload && ends.stream != CU_STREAM_LEGACY)
        PINSCOPE_CALL(cuMemcpyDtoHAsync, ring.slots().front(), ends.device.address, 1, ends.stream);
    PINSCOPE_CALL(cuStreamSynchronize, ends.stream);
}

int count_gpus() {
    int gpus = 0;
    PINSCOPE_CALL(cuDeviceGetCount, &gpus);
    return gpus;
}

class Engine {
public:
    explicit Engine(const Settings& settings)
        : from_(settings.from),
          mapped_(Tally::map(settings.tally_path.data())),
          tally_(mapped_ ? mapped_.get() : &own_tally_),
          cores_(settings.threads, *tally_),
          rings_(settings.most_locked, count_gpus()) {}

    bool take_over(const CopyCall& call, const RegisteredStarts& registered) {
        const Thresholds calibrated{.upload = {tally_->uploads_from}, .download = {tally_->downloads_from}};
        const bool is_calibrated = calibrated.upload > 0_B && calibrated.download > 0_B;
        const auto vetted = vet(call, is_calibrated ? calibrated : from_, registered);
        return vetted && settle(*vetted, {call.arguments.bytes});
    }

private:
    bool settle(const Vetted& copy, Bytes size) {
        const auto is_taken = [](Fate fate) { return fate == Fate::uploaded || fate == Fate::downloaded; };
        Fate fate = copy.fate;
        try {
            if (is_taken(fate)) fate = stage(copy);
        } catch (const std::exception&) {
            fate = Fate::failed;
        }
        Tally::Count& count = tally_->by_fate[static_cast<std::size_t>(fate)];
        ++count.copies;
        count.bytes += size.count;
        return is_taken(fate);
    }

    Fate stage(const Vetted& copy) {
        const auto share = cores_.share_for(copy.device, copying_);
        if (share.crew == nullptr) return Fate::no_cores;
        const RelaxedCapture relaxed;
        const auto ring = rings_.borrow(copy.context, copy.ends.device.size, share.crew->cores());
        if (!ring) return Fate::no_ring;
        raise_to(tally_->most_locked, rings_.locked().count);
        raise_to(tally_->most_threads, share.threads);

        await_earlier_work(copy.ends, *ring);
        ++copying_;
        const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> leaving(
            &copying_, [](std::atomic<int>* count) { --*count; });
        cuda::StagedTransfer transfer(copy.ends, *ring, *share.crew, share.threads);
        cuda::StagedTransfer::finish(std::array{&transfer});
        return copy.fate;
    }

    Thresholds from_;
    Tally::Mapped mapped_;
    Tally own_tally_{};
    Tally* tally_;
    CoreShare cores_;
    RingStock rings_;
    std::atomic<int> copying_ = 0;
};

/// As the library loads, since the loader's lock must never be awaited under one of ours.
const bool has_usable_driver = [] {
    try {
        return cuda::driver().cuInit != nullptr;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "pinscope: boost leaves this process's copies to the driver: %s\n",
                     error.what());
        return false;
    }
}();
/// A child of fork() has neither our threads nor the use of CUDA.
const pid_t own_process = getpid();

}  // namespace

extern "C" TakeOver pinscope_boost_take_over;

bool pinscope_boost_take_over(const CopyCall& call, const Settings& settings,
                              const RegisteredStarts& registered) {
    if (!has_usable_driver || getpid() != own_process) return false;
    try {
        // Never destroyed: any thread may exit while others copy, and static destructors copy too.
        static Engine& engine = *new Engine(settings);
        return engine.take_over(call, registered);
    } catch (const std::exception&) {
        return false;
    }
}

}  // namespace pinscope::boost
