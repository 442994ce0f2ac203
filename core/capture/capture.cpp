#include "core/capture/capture.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/capture/activity_records.hpp"
#include "core/capture/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

constexpr std::size_t activity_buffer_size = (1_MiB).count;
constexpr CUpti_CallbackId most_callbacks = 2048;

const char* error_name(CUresult result) {
    static const auto get_name =
        SharedLibrary("libcuda.so.1").find<CUresult(CUresult, const char**)>("cuGetErrorName");
    const char* name = nullptr;
    if (get_name != nullptr) get_name(result, &name);
    return name != nullptr ? name : "CUDA_ERROR_UNKNOWN";
}

/// cuMemFreeHost and cuMemHostUnregister both take the pointer alone.
trace::Address unpinned_address(const CUpti_CallbackData& call) {
    return address_of(as<cuMemFreeHost_params>(call.functionParams).p);
}

}  // namespace

struct Capture::ThreadState {
    std::uint32_t number = static_cast<std::uint32_t>(gettid());
    std::uint32_t block_being_released = 0;
    ArgumentScanner scanner;
    std::vector<AskedCopy> copies;
    std::vector<events::HostPointer> pointers;
};

Capture::Capture(Cupti cupti) : cupti_(std::move(cupti)) {
    for (CUpti_CallbackId id = 0; id < most_callbacks; ++id) {
        const char* name = nullptr;
        const bool exists =
            cupti_.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS;
        apis_.emplace_back().info = describe_api(exists && name != nullptr ? name : "");
    }
    PINSCOPE_CUPTI(cupti_, cuptiSubscribe, &subscriber_, on_callback, this);
    pthread_key_create(&thread_key_, [](void* state) { delete static_cast<ThreadState*>(state); });
    active = this;
    try {
        PINSCOPE_CUPTI(cupti_, cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
        enable_callbacks(false);
    } catch (...) {
        cupti_.cuptiUnsubscribe(subscriber_);
        active = nullptr;
        throw;
    }
}

Capture::~Capture() {
    for (const auto kind : device_activities) cupti_.cuptiActivityDisable(kind);
    cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti_.cuptiUnsubscribe(subscriber_);
    active = nullptr;
    delete static_cast<ThreadState*>(pthread_getspecific(thread_key_));
    pthread_key_delete(thread_key_);
}

void Capture::enable_callbacks(bool tracing) {
    for (CUpti_CallbackId id = 0; id < apis_.size(); ++id) {
        const ApiInfo& api = apis_[id].info;
        if (api.kind == trace::CallKind::other && !api.changes_state()) continue;
        const bool wanted = tracing || api.changes_state();
        PINSCOPE_CUPTI(cupti_, cuptiEnableCallback, wanted ? 1 : 0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API,
                       id);
    }
    tracing_ = tracing;
}

void Capture::start() {
    for (const auto kind : device_activities) PINSCOPE_CUPTI(cupti_, cuptiActivityEnable, kind);
    enable_callbacks(true);
}

void Capture::stop() {
    enable_callbacks(false);
    for (const auto kind : device_activities) PINSCOPE_CUPTI(cupti_, cuptiActivityDisable, kind);
}

std::string Capture::collect() {
    PINSCOPE_CUPTI(cupti_, cuptiActivityFlushAll, 0);
    return log_.drain();
}

void Capture::begin_afresh() {
    collect();
    log_.restate_texts();
    for (const auto& block : blocks_.blocks()) log_.add(block);
}

Capture::ThreadState& Capture::thread_state() const {
    auto* state = static_cast<ThreadState*>(pthread_getspecific(thread_key_));
    if (state == nullptr) {
        state = new ThreadState;
        pthread_setspecific(thread_key_, state);
    }
    return *state;
}

void Capture::on_callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    auto& capture = *static_cast<Capture*>(self);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= capture.apis_.size()) return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_ENTER) {
        capture.enter(capture.apis_[id], call);
    } else {
        capture.leave(capture.apis_[id], call);
    }
}

void Capture::enter(const Api& api, const CUpti_CallbackData& call) {
    // Once the call is over, another thread may have been given the same address.
    if (api.info.kind == trace::CallKind::unpin) {
        thread_state().block_being_released = blocks_.overlapping(unpinned_address(call));
    }
    *call.correlationData = static_cast<std::uint64_t>(cupti_.now().count());
}

void Capture::leave(Api& api, const CUpti_CallbackData& call) {
    const trace::Span span{.start = Nanos(*call.correlationData), .end = cupti_.now()};
    if (api.info.unloads_code) ArgumentScanner::forget_kernels();
    ThreadState& thread = thread_state();
    const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
    if (result == CUDA_SUCCESS) log_effects(api.info, call, thread);
    if (api.name == 0) api.name = log_.number_of(api.info.name);
    log_.add(events::Call{.correlation = events::Correlation{call.correlationId},
                          .span = span,
                          .kind = api.info.kind,
                          .thread = thread.number,
                          .name = api.name,
                          .error = result == CUDA_SUCCESS ? 0 : log_.number_of(error_name(result))});
}

void Capture::log_effects(const ApiInfo& api, const CUpti_CallbackData& call, ThreadState& thread) {
    const events::Correlation correlation{call.correlationId};
    if (api.read_copies != nullptr) {
        thread.copies.clear();
        api.read_copies(call.functionParams, thread.copies);
        for (const AskedCopy& copy : thread.copies) {
            const std::uint32_t source_block = blocks_.overlapping(copy.source, copy.bytes);
            log_.add(events::CopyRequest{.correlation = correlation,
                                         .source = copy.source,
                                         .destination = copy.destination,
                                         .bytes = copy.bytes,
                                         .block = source_block != 0
                                                      ? source_block
                                                      : blocks_.overlapping(copy.destination, copy.bytes)});
        }
    } else if (api.read_launch != nullptr) {
        thread.pointers.clear();
        thread.scanner.scan(api.read_launch(call.functionParams), blocks_, thread.pointers);
        for (auto& pointer : thread.pointers) {
            pointer.correlation = correlation;
            log_.add(pointer);
        }
    } else if (api.read_pin != nullptr) {
        auto block = api.read_pin(call.functionParams);
        block.correlation = correlation;
        if (block.bytes > 0_B) log_.add(blocks_.add(block));
    } else if (api.kind == trace::CallKind::unpin && thread.block_being_released != 0) {
        blocks_.remove(unpinned_address(call), thread.block_being_released);
        log_.add(events::BlockReleased{.correlation = correlation, .block = thread.block_being_released});
    }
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
            log_activity(*record, capture->log_);
        }
        std::size_t dropped = 0;
        capture->cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
        if (dropped > 0) capture->log_.add(events::Loss{.records = dropped});
    }
    std::free(buffer);
}

}  // namespace pinscope::capture
