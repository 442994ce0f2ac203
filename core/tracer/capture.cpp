#include "core/tracer/capture.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <thread>

#include "core/tracer/activity_buffers.hpp"
#include "core/tracer/activity_records.hpp"

namespace pinscope::capture {
namespace {

/// It can deadlock as kernel records are switched off, so in a user's program they stay on, and are thrown
/// away.
constexpr std::uint32_t first_cupti_13 = 130'000;
/// Always enabled, and as old as CUDA 4.
constexpr CUpti_CallbackId context_ends = CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING;

}  // namespace

Capture::Capture(Cupti cupti, EventLog& log, const CaptureOptions& options)
    : cupti_(std::move(cupti)),
      log_(&log),
      calls_(cupti_, log, options),
      activities_(std::span(device_activities).first(options.light ? 0 : device_activities.size())),
      keeps_kernel_records_(options.frames != nullptr && !options.light &&
                            cupti_.version() == first_cupti_13) {
    PINSCOPE_CUPTI(cupti_, cuptiSubscribe, &subscriber_, on_callback, nullptr);
    active = this;
    try {
        PINSCOPE_CUPTI(cupti_, cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
        PINSCOPE_CUPTI(cupti_, cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, context_ends);
        if (options.frames != nullptr) {
            for (const auto id :
                 {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED})
                PINSCOPE_CUPTI(cupti_, cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
            // An older CUPTI lacks it, and then an updated graph's copies keep their first buffers' names.
            cupti_.cuptiEnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, graph_node_updated);
        }
        enable_callbacks(false);
        hook_boost();
    } catch (...) {
        cupti_.cuptiUnsubscribe(subscriber_);
        active = nullptr;
        throw;
    }
}

Capture::~Capture() {
    retire();
}

void Capture::disable_activities() const {
    for (const auto kind : activities_) {
        if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !keeps_kernel_records_)
            cupti_.cuptiActivityDisable(kind);
    }
}

bool Capture::is_subscribed() const {
    std::uint32_t is_enabled = 0;
    return cupti_.cuptiGetCallbackState(&is_enabled, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, context_ends) ==
               CUPTI_SUCCESS &&
           is_enabled != 0;
}

void Capture::retire() {
    if (std::exchange(is_retired_, true)) return;
    disable_activities();
    flush_for_good();
    cupti_.cuptiUnsubscribe(subscriber_);
    active = nullptr;
}

void Capture::enable_callbacks(bool tracing) {
    for (CUpti_CallbackId id = 0; id < calls_.callback_count(); ++id) {
        if (!calls_.wants(id, true)) continue;
        // Once activities were switched off from a callback, those that stay on were seen to be silent.
        if (!tracing && !activities_.empty())
            cupti_.cuptiEnableCallback(0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
        const CUptiResult result = cupti_.cuptiEnableCallback(calls_.wants(id, tracing) ? 1 : 0, subscriber_,
                                                              CUPTI_CB_DOMAIN_DRIVER_API, id);
        // A CUPTI that is newer than the driver names calls that the driver lacks, and no program can make
        // those.
        if (result != CUPTI_SUCCESS && !calls_.can_do_without(id))
            cupti_.check(result, "cuptiEnableCallback");
    }
}

// In this order, so that every call that is logged has its record.
void Capture::start() {
    wanted_.begin();
    for (const auto kind : activities_) PINSCOPE_CUPTI(cupti_, cuptiActivityEnable, kind);
    calls_.begin_stretch();
    enable_callbacks(true);
}

void Capture::stop() {
    calls_.end_stretch();
    wanted_.end();
    disable_activities();
    enable_callbacks(false);
}

bool Capture::is_unwanted(const CUpti_Activity& record) const {
    if (calls_.spacer().is_own(record)) return true;
    if (!keeps_kernel_records_ || record.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return false;
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    return !wanted_.holds(events::Correlation{kernel.correlationId});
}

void Capture::flush() {
    if (ActivityBuffers::all().is_any_lent()) PINSCOPE_CUPTI(cupti_, cuptiActivityFlushAll, 0);
}

// CUPTI hands a buffer back only once all the work in it has ended.
bool Capture::flush_within(Nanos patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (flush(); ActivityBuffers::all().is_any_lent() && std::chrono::steady_clock::now() < deadline;
         flush())
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return !ActivityBuffers::all().is_any_lent();
}

void Capture::flush_for_good() const {
    cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void Capture::begin_afresh() {
    flush();
    log_->drain();
    log_->restate_texts();
    for (const auto& block : calls_.blocks().blocks())
        log_->add(static_cast<const events::BlockPinned&>(block));
}

void Capture::with_active(const auto& work) {
    Capture* capture = active.load(std::memory_order_acquire);
    if (capture == nullptr) return;
    const int programs_errno = errno;
    try {
        work(*capture);
    } catch (const std::exception&) {
        capture->log_->count_lost();
    }
    errno = programs_errno;
}

void Capture::hook_boost() {
    static constexpr boost::Hooks hooks{
        .enter =
            [](const boost::CopyCall& call) {
                with_active([&](Capture& capture) { capture.calls_.enter_boost(call); });
            },
        .leave =
            [](boost::Outcome outcome) {
                with_active([&](Capture& capture) { capture.calls_.leave_boost(outcome); });
            }};
    if (void* installed = dlsym(RTLD_DEFAULT, boost::hooks_name))
        *static_cast<std::atomic<const boost::Hooks*>*>(installed) = &hooks;
}

void Capture::on_callback(void* /*self*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
    with_active([&](Capture& capture) {
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
            const auto& call = *static_cast<const CUpti_CallbackData*>(data);
            if (capture.keeps_kernel_records_ && call.callbackSite == CUPTI_API_ENTER)
                capture.wanted_.note(events::Correlation{call.correlationId});
            capture.calls_.on_call(id, call);
        } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
            capture.calls_.on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
        }
    });
}

void Capture::lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    *buffer = ActivityBuffers::all().lend();
    *size = *buffer != nullptr ? ActivityBuffers::size.count : 0;
    *most_records = 0;
}

void Capture::read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t used) {
    if (Capture* capture = active) {
        ActivityReader reader(*capture->log_, capture->calls_.boosted_copies());
        CUpti_Activity* record = nullptr;
        CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
        while (used > 0 && (result = capture->cupti_.cuptiActivityGetNextRecord(buffer, used, &record)) ==
                               CUPTI_SUCCESS) {
            capture->has_seen_work_ = true;
            try {
                if (!capture->is_unwanted(*record)) reader.read(*record);
            } catch (const std::exception&) {
                capture->log_->count_lost();
            }
        }
        // An unfinished record ends the walk. The launcher counts those behind it, from their calls.
        if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) capture->log_->count_lost();
        std::size_t dropped = 0;
        capture->cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
        capture->log_->count_lost(dropped);
    }
    ActivityBuffers::all().take_back(buffer);
}

}  // namespace pinscope::capture
