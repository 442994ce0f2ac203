// Makes a pageable copy with the staged copier, under the driver's own contract:
// - It begins when all earlier work of its stream is over, and so behind the default stream's barriers.
// - It returns when the copy is over: the source may be reused, and the target read.
// - After any failure the driver gets the whole call, and returns its own error. A copy made twice is the
// same.
#include <bit>

#include "core/base/units.hpp"
#include "core/boost/engine/core_share.hpp"
#include "core/boost/engine/referee.hpp"
#include "core/boost/engine/ring_stock.hpp"
#include "core/boost/engine/vetting.hpp"
#include "core/cuda/driver.hpp"

namespace pinscope::boost {
namespace {

using Ends = cuda::StagedTransfer::Ends;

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
void await_earlier_work(const Ends& ends, const cuda::StagingRing& ring) {
    // Only real work waits behind the legacy stream: neither a wait nor an event does.
    if (ends.is_upload && ends.stream != CU_STREAM_LEGACY)
        PINSCOPE_CALL(cuMemcpyDtoHAsync, ring.slots().front(), ends.device.address, 1, ends.stream);
    PINSCOPE_CALL(cuStreamSynchronize, ends.stream);
}

void copy_by_driver(const Ends& ends) {
    if (ends.is_upload) {
        PINSCOPE_CALL(cuMemcpyHtoDAsync, ends.device.address, ends.host.data(), ends.host.size(),
                      ends.stream);
    } else {
        PINSCOPE_CALL(cuMemcpyDtoHAsync, ends.host.data(), ends.device.address, ends.host.size(),
                      ends.stream);
    }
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
        : asked_threads_(settings.threads),
          from_(settings.from),
          mapped_(Tally::map(settings.tally_path.data())),
          tally_(mapped_ ? mapped_.get() : &own_tally_),
          rings_(settings.most_locked, count_gpus()) {}

    Outcome take_over(const CopyCall& call, const RegisteredStarts& registered) {
        const Thresholds calibrated{.upload = {tally_->uploads_from}, .download = {tally_->downloads_from}};
        const bool is_calibrated = calibrated.upload > 0_B && calibrated.download > 0_B;
        const auto copy = vet(call, is_calibrated ? calibrated : from_, registered);
        if (!copy) return Outcome::left;
        Result result{copy->fate};
        try {
            if (copy->fate == Fate::uploaded || copy->fate == Fate::downloaded) result = make(*copy);
        } catch (const std::exception&) {
            result = {Fate::failed};
        }
        Tally::Count& count = tally_->by_fate[static_cast<std::size_t>(result.fate)];
        ++count.copies;
        count.bytes += call.arguments.bytes;
        return result.outcome;
    }

private:
    struct Result {
        Fate fate;
        Outcome outcome = Outcome::left;
    };

    Result make(const Vetted& copy) {
        const Ends& ends = copy.ends;
        const auto share = cores().share_for(ends.device.size, copy.device, copying_);
        if (share.crew == nullptr) return {share.why_none};
        const auto way =
            asked_threads_ == 0 ? with_referee(ends, std::mem_fn(&Referee::next)) : Referee::Way::staged;
        if (way == Referee::Way::driver) return {Fate::no_gain};
        const RelaxedCapture relaxed;
        const auto ring = rings_.borrow(copy.context, ends.device.size, share.threads, share.crew->cores());
        if (!ring) return {Fate::no_ring};
        raise_to(tally_->most_locked, rings_.locked().count);
        raise_to(tally_->most_threads, share.threads);

        await_earlier_work(ends, *ring);
        ++copying_;
        const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> leaving(
            &copying_, [](std::atomic<int>* count) { --*count; });
        const auto time_a_byte = [&, start = std::chrono::steady_clock::now()] {
            return as_double(std::chrono::steady_clock::now() - start) / ends.device.size.as_double();
        };
        if (way == Referee::Way::timed_driver) {
            copy_by_driver(ends);
            with_referee(ends, [&](Referee& it) { it.note_driver(time_a_byte()); });
            return {Fate::no_gain, Outcome::timed};
        }
        cuda::StagedTransfer transfer(ends, *ring, *share.crew, share.threads);
        cuda::StagedTransfer::finish(std::array{&transfer});
        with_referee(ends, [&](Referee& it) { it.note_staged(time_a_byte(), transfer.was_well_helped()); });
        return {copy.fate, Outcome::staged};
    }

    /// Made at its first use: a program whose large copies are all pinned need not read the cgroup's files.
    CoreShare& cores() {
        const std::scoped_lock lock(cores_mutex_);
        if (!cores_) cores_.emplace(asked_threads_, *tally_);
        return *cores_;
    }

    /// There is one for each direction and power of two.
    template <class Use>
    std::invoke_result_t<Use, Referee&> with_referee(const Ends& ends, const Use& use) {
        const std::scoped_lock lock(referees_mutex_);
        return use(referees_[{ends.is_upload, std::bit_floor(ends.device.size.count)}]);
    }

    int asked_threads_;  ///< 0 unless the user has chosen them, and no referee is then heard.
    Thresholds from_;
    Tally::Mapped mapped_;
    Tally own_tally_{};
    Tally* tally_;
    RingStock rings_;
    std::mutex cores_mutex_;
    std::optional<CoreShare> cores_;
    std::atomic<int> copying_ = 0;
    std::mutex referees_mutex_;
    std::map<std::pair<bool, std::uint64_t>, Referee> referees_;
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

Outcome pinscope_boost_take_over(const CopyCall& call, const Settings& settings,
                                 const RegisteredStarts& registered) {
    if (!has_usable_driver || getpid() != own_process) return Outcome::left;
    try {
        // Never destroyed: any thread may exit while others copy, and static destructors copy too.
        static Engine& engine = *new Engine(settings);
        return engine.take_over(call, registered);
    } catch (const std::exception&) {
        return Outcome::left;
    }
}

}  // namespace pinscope::boost
