// CUPTI's side of the fake.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <utility>

#include "tests/fake/fake.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
namespace {

constexpr auto callback_names = std::to_array<std::string_view>({"<invalid>",
                                                                 "cuMemHostAlloc",
                                                                 "cuMemFreeHost",
                                                                 "cuMemHostRegister_v2",
                                                                 "cuMemHostUnregister",
                                                                 "cuMemcpyHtoDAsync_v2",
                                                                 "cuMemcpyDtoHAsync_v2",
                                                                 "cuLaunchKernel",
                                                                 "cuStreamSynchronize",
                                                                 "cuCtxSynchronize",
                                                                 "cuModuleUnload",
                                                                 "cuMemAlloc_v2",
                                                                 "cuModuleGetGlobal_v2",
                                                                 "cuDevicePrimaryCtxReset_v2",
                                                                 "cuMemAllocManaged",
                                                                 "cuMemPrefetchAsync_v2",
                                                                 "cuMemcpyWithAttributesAsync",
                                                                 "cuMemcpyOfTomorrowAsync",
                                                                 "cuMemcpyBatchAsync_v2",
                                                                 "cuMemcpy3DBatchAsync_v2",
                                                                 "cuMemHostGetDevicePointer_v2",
                                                                 "cuMemcpyNotInThisDriver",
                                                                 "cuMemFree_v2",
                                                                 "cuMemcpyHtoD_v2",
                                                                 "cuMemcpyHtoD_v2_ptds",
                                                                 "cuMemcpyAsync",
                                                                 "cuMemcpy2DAsync_v2",
                                                                 "cuGraphLaunch",
                                                                 "cuMemcpyDtoDAsync_v2",
                                                                 "cuStreamCreate",
                                                                 "cuStreamQuery",
                                                                 "cuStreamWaitEvent",
                                                                 "cuEventRecord",
                                                                 "cuEventSynchronize",
                                                                 "cuEventQuery",
                                                                 "cuPointerGetAttributes",
                                                                 "cuLaunchHostFunc",
                                                                 "cuEventElapsedTime",
                                                                 "cuProfilerStart",
                                                                 "cuProfilerStop"});

constexpr std::size_t record_size = 256;

std::atomic<CUpti_CallbackFunc> subscriber = nullptr;
void* subscriber_data = nullptr;
std::array<std::atomic<bool>, callback_names.size()> enabled_callbacks;
std::array<std::atomic<bool>, CUPTI_ACTIVITY_KIND_COUNT> enabled_activities;
std::atomic<bool> reports_context_ends = false;
std::atomic<std::uint32_t> last_correlation = 0;
thread_local std::uint32_t correlation = 0;
thread_local bool is_in_callback = false;
thread_local bool is_copy_open = false;

std::mutex buffer_mutex;
CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc return_buffer = nullptr;
std::uint8_t* buffer = nullptr;
std::size_t buffer_size = 0;
std::size_t buffer_used = 0;
std::size_t unfinished_records = 0;

void hand_over_buffer() {
    if (buffer == nullptr) return;
    return_buffer(nullptr, 0, std::exchange(buffer, nullptr), buffer_size, std::exchange(buffer_used, 0));
}

/// With the mutex held.
void make_room() {
    if (buffer_used + record_size > buffer_size) hand_over_buffer();
    std::size_t most_records = 0;
    if (buffer == nullptr) request_buffer(&buffer, &buffer_size, &most_records);
}

void add_record(const auto& record) {
    static_assert(sizeof record <= record_size);
    make_room();
    std::memcpy(buffer + buffer_used, &record, sizeof record);
    buffer_used += record_size;
}

void queue(auto record, CUstream stream, std::uint64_t duration, std::function<void()> work) {
    const bool is_recorded = enabled_activities.at(record.kind);
    is_copy_open = false;
    record.correlationId = correlation;
    record.streamId = fake::number_of(stream);
    cuptiGetDeviceId(nullptr, &record.deviceId);
    if (is_recorded) {
        const std::scoped_lock lock(buffer_mutex);
        make_room();
        ++unfinished_records;
    }
    fake::enqueue(stream, duration, [=, work = std::move(work)](fake::Times times) mutable {
        work();
        record.start = times.start;
        record.end = times.end != 0 ? times.end : fake::now() + 1;
        const std::scoped_lock lock(buffer_mutex);
        if (!is_recorded || unfinished_records == 0) return;
        --unfinished_records;
        add_record(record);
    });
}

/// A copy of this library under such a name is a CUPTI that the driver refuses.
bool is_refused() {
    Dl_info where{};
    return fake::has_quirk("refuses-cupti") ||
           (dladdr(callback_names.data(), &where) != 0 && std::strstr(where.dli_fname, "refused") != nullptr);
}

}  // namespace

CUcontext fake::context() {
    return reinterpret_cast<CUcontext>(&subscriber_data);
}

void fake::end_context() {
    const CUpti_ResourceData data{.context = context()};
    if (const CUpti_CallbackFunc callback = subscriber; callback != nullptr && reports_context_ends)
        callback(subscriber_data, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                 &data);
}

void fake::report_copy_node() {
    CUpti_GraphData node{};
    const CUpti_ResourceData data{.context = context(), .resourceDescriptor = &node};
    if (const CUpti_CallbackFunc callback = subscriber)
        callback(subscriber_data, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &data);
}

std::uint64_t fake::now() {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
}

CUresult fake::traced(const char* name, const void* parameters, const std::function<CUresult()>& work) {
    const auto id =
        static_cast<CUpti_CallbackId>(std::ranges::find(callback_names, name) - callback_names.begin());
    // As in the real one, a call from a callback has callbacks of its own.
    if (!is_in_callback) correlation = ++last_correlation;
    const CUpti_CallbackFunc callback = subscriber;
    if (callback == nullptr || !enabled_callbacks.at(id)) return work();
    CUresult result = CUDA_SUCCESS;
    std::uint64_t carried = 0;
    CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                            .functionName = name,
                            .functionParams = parameters,
                            .functionReturnValue = &result,
                            .context = context(),
                            .correlationData = &carried,
                            .correlationId = correlation};
    const auto call_back = [&] {
        const bool was_in_callback = std::exchange(is_in_callback, true);
        callback(subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
        is_in_callback = was_in_callback;
    };
    call_back();
    result = work();
    data.callbackSite = CUPTI_API_EXIT;
    call_back();
    return result;
}

void fake::queue_copy(CUstream stream, CUpti_ActivityMemcpyKind kind, bool host_is_locked, std::size_t bytes,
                      std::function<void()> work) {
    const bool locked = host_is_locked && !has_quirk("all-pageable");
    const std::uint8_t host =
        locked ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    const std::uint8_t device = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    const bool is_upload = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    queue(CUpti_ActivityMemcpy5{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                .copyKind = static_cast<std::uint8_t>(kind),
                                .srcKind = is_upload ? host : device,
                                .dstKind = kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? host : device,
                                .bytes = bytes},
          stream, has_quirk("slow-link") ? bytes / 4 : 0, std::move(work));
    is_copy_open = kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
}

bool fake::has_open_copy() {
    return is_copy_open && enabled_activities.at(CUPTI_ACTIVITY_KIND_MEMCPY) && !has_quirk("mended-13");
}

void fake::record_memset(CUstream stream) {
    queue(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET}, stream, 0, [] {});
}

void fake::queue_kernel(CUstream stream, const char* name, std::uint64_t duration,
                        std::function<void()> work) {
    queue(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name}, stream,
          duration, std::move(work));
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* data) {
    if (subscriber != nullptr || fake::has_quirk("other-profiler"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber_data = data;
    subscriber = callback;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
    subscriber = nullptr;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API) {
        if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) reports_context_ends = enable != 0;
        return CUPTI_SUCCESS;
    }
    // The real one then hooks every call of the driver.
    if (id == 0 && enable != 0) std::abort();
    if (is_refused() || callback_names.at(id) == "cuMemcpyNotInThisDriver")
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled_callbacks.at(id) = enable != 0;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetCallbackState(std::uint32_t* is_enabled, CUpti_SubscriberHandle /*handle*/,
                                  CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/) {
    *is_enabled = reports_context_ends ? 1 : 0;
    return subscriber != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id, const char** name) {
    if (id >= callback_names.size()) return CUPTI_ERROR_INVALID_PARAMETER;
    *name = callback_names.at(id).begin();
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    enabled_activities.at(kind) = true;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && fake::has_quirk("first-13")) std::abort();
    enabled_activities.at(kind) = false;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    request_buffer = request;
    return_buffer = complete;
    return CUPTI_SUCCESS;
}
// A buffer comes back only when all its work has ended, unless it is forced; and then the rest has no times.
CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
    fake::catch_up();
    const std::scoped_lock lock(buffer_mutex);
    for (; flags != 0 && unfinished_records > 0; --unfinished_records)
        add_record(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL});
    if (unfinished_records == 0) hand_over_buffer();
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityGetNextRecord(std::uint8_t* records, std::size_t size, CUpti_Activity** record) {
    std::uint8_t* next =
        *record == nullptr ? records : reinterpret_cast<std::uint8_t*>(*record) + record_size;
    if (next >= records + size) return CUPTI_ERROR_MAX_LIMIT_REACHED;
    if (next != records && fake::has_quirk("unfinished-record")) return CUPTI_ERROR_INVALID_KIND;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
    static std::atomic<std::size_t> to_report = fake::has_quirk("drops") ? 7 : 0;
    *dropped = to_report.exchange(0);
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, std::size_t* /*size*/,
                                      void* /*value*/) {
    return CUPTI_SUCCESS;
}
extern "C" CUptiResult cuptiProfilerInitialize(void* /*parameters*/) {
    return fake::has_quirk("no-rights") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
    *text = "CUPTI_ERROR_FROM_THE_FAKE";
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
    *time = fake::now();
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetContextId(CUcontext /*context*/, std::uint32_t* id) {
    *id = 1;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetDeviceId(CUcontext /*context*/, std::uint32_t* id) {
    *id = fake::has_quirk("on-second-gpu") ? 1 : 0;
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, std::uint8_t /*is_per_thread*/,
                               std::uint32_t* id) {
    *id = fake::number_of(stream);
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetGraphNodeId(CUgraphNode /*node*/, std::uint64_t* /*id*/) {
    return CUPTI_ERROR_NOT_SUPPORTED;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
    *version = fake::has_quirk("first-13") ? 130000 : 130001;
    if (fake::has_quirk("mended-13")) *version = 130200;
    return CUPTI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
