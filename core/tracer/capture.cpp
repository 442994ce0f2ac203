#include "core/tracer/capture.hpp"

#include <cerrno>
#include <cstdlib>

#include "core/tracer/activity_records.hpp"

namespace pinscope::capture {
namespace {

constexpr std::size_t activity_buffer_size = (1_MiB).count;

}  // namespace

Capture::Capture(Cupti cupti, EventLog& log, const CaptureOptions& options)
    : cupti_(std::move(cupti)), log_(&log), calls_(cupti_, log, options) {
    PINSCOPE_CUPTI(cupti_, cuptiSubscribe, &subscriber_, on_callback, nullptr);
    active = this;
    try {
        PINSCOPE_CUPTI(cupti_, cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
        for (const auto id : {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
            if (options.frames != nullptr)
                PINSCOPE_CUPTI(cupti_, cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
        }
        enable_callbacks(false);
    } catch (...) {
        cupti_.cuptiUnsubscribe(subscriber_);
        active = nullptr;
        throw;
    }
}

Capture::~Capture() {
    retire();
}

void Capture::retire() {
    for (const auto kind : device_activities) cupti_.cuptiActivityDisable(kind);
    flush_for_good();
    cupti_.cuptiUnsubscribe(subscriber_);
    active = nullptr;
}

void Capture::enable_callbacks(bool tracing) {
    for (CUpti_CallbackId id = 0; id < calls_.callback_count(); ++id) {
        if (!calls_.wants(id, true)) continue;
        PINSCOPE_CUPTI(cupti_, cuptiEnableCallback, calls_.wants(id, tracing) ? 1 : 0, subscriber_,
                       CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

void Capture::start() {
    for (const auto kind : device_activities) PINSCOPE_CUPTI(cupti_, cuptiActivityEnable, kind);
    enable_callbacks(true);
}

void Capture::stop() {
    enable_callbacks(false);
    for (const auto kind : device_activities) PINSCOPE_CUPTI(cupti_, cuptiActivityDisable, kind);
}

void Capture::flush() {
    PINSCOPE_CUPTI(cupti_, cuptiActivityFlushAll, 0);
}

void Capture::flush_for_good() const {
    cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void Capture::begin_afresh() {
    flush();
    log_->drain();
    log_->restate_texts();
    for (const auto& block : calls_.blocks().blocks()) log_->add(block);
}

void Capture::on_callback(void* /*self*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
    Capture* capture = active.load(std::memory_order_acquire);
    if (capture == nullptr) return;
    const int programs_errno = errno;
    try {
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
            capture->calls_.on_call(id, *static_cast<const CUpti_CallbackData*>(data));
        } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
            auto graph = *static_cast<const CUpti_GraphData*>(
                static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
            if (id != CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) graph.originalNode = nullptr;
            capture->calls_.on_graph_node(graph);
        }
    } catch (const std::exception&) {
        capture->log_->count_lost();
    }
    errno = programs_errno;
}

void Capture::lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(activity_buffer_size));
    *size = *buffer != nullptr ? activity_buffer_size : 0;
    *most_records = 0;
}

void Capture::read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t used) {
    if (Capture* capture = active) {
        CUpti_Activity* record = nullptr;
        while (used > 0 &&
               capture->cupti_.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
            try {
                log_activity(*record, *capture->log_);
            } catch (const std::exception&) {
                capture->log_->count_lost();
            }
        }
        std::size_t dropped = 0;
        capture->cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
        capture->log_->count_lost(dropped);
    }
    std::free(buffer);
}

}  // namespace pinscope::capture
