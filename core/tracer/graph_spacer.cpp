#include "core/tracer/graph_spacer.hpp"

#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {
namespace {

constexpr std::uint32_t first_mended_cupti = 130'200;

}  // namespace

GraphSpacer::GraphSpacer(const Cupti& cupti)
    : cupti_(&cupti), has_the_fault_(cupti.version() < first_mended_cupti) {}

void GraphSpacer::complete(Target& target) {
    static const auto set_mode =
        driver_function<decltype(cuThreadExchangeStreamCaptureMode)>("cuThreadExchangeStreamCaptureMode");
    static const auto create_stream = driver_function<decltype(cuStreamCreate)>("cuStreamCreate");
    static const auto allocate = driver_function<decltype(cuMemAlloc)>("cuMemAlloc_v2");
    // In any other mode, an allocation would spoil a capture that is under way.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    set_mode(&mode);
    if (target.stream == nullptr) create_stream(&target.stream, CU_STREAM_NON_BLOCKING);
    if (target.stream != nullptr) allocate(&target.byte, 1);
    set_mode(&mode);
}

// The driver is called with no lock held, since CUPTI may hand records over within any call.
void GraphSpacer::fill(CUcontext context) {
    static const auto set_bytes = driver_function<decltype(cuMemsetD8Async)>("cuMemsetD8Async");
    std::unique_lock lock(mutex_);
    Target target = targets_[context];
    lock.unlock();
    if (target.byte == 0) {
        complete(target);
        std::uint32_t number = 0;
        if (target.stream != nullptr) cupti_->cuptiGetStreamIdEx(nullptr, target.stream, 0, &number);
        const std::scoped_lock again(mutex_);
        targets_[context] = target;
        if (number != 0) streams_.insert(number);
    }
    if (target.byte != 0) set_bytes(target.byte, 0, 1, target.stream);
}

void GraphSpacer::forget(CUcontext context) {
    const std::scoped_lock lock(mutex_);
    targets_.erase(context);
}

bool GraphSpacer::is_own(const CUpti_Activity& record) const {
    if (record.kind != CUPTI_ACTIVITY_KIND_MEMSET) return false;
    const std::scoped_lock lock(mutex_);
    return streams_.contains(reinterpret_cast<const CUpti_ActivityMemset4&>(record).streamId);
}

}  // namespace pinscope::capture
