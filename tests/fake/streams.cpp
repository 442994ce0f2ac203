#include "tests/fake/streams.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <thread>

#include "tests/fake/fake.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
struct CUstream_st {
    std::uint32_t number = 0;
    bool is_blocking = true;
    std::uint64_t free_from = 0;
};

struct CUevent_st {
    std::uint64_t time = 0;
};

namespace {

/// Never destroyed, as calls come from static destructors too.
struct Device {
    std::recursive_mutex mutex;
    CUstream_st legacy{.number = 7};
    std::uint32_t last_stream = 12;
    std::uint64_t blocking_free_from = 0;
    std::uint64_t all_free_from = 0;
    std::multimap<std::uint64_t, std::function<void()>> by_end;

    static Device& the() {
        static auto* device = new Device;
        return *device;
    }

    CUstream_st& queue_of(CUstream stream) {
        static thread_local CUstream_st per_thread{.number = 8};
        if (stream == CU_STREAM_PER_THREAD) return per_thread;
        return stream == nullptr || stream == CU_STREAM_LEGACY ? legacy : *stream;
    }

    std::uint64_t over_at(CUstream stream) {
        const std::scoped_lock lock(mutex);
        const CUstream_st& queue = queue_of(stream);
        return std::max(queue.free_from, &queue == &legacy ? blocking_free_from : 0);
    }

    fake::Times book(CUstream stream, std::uint64_t not_before, std::uint64_t duration) {
        const std::scoped_lock lock(mutex);
        CUstream_st& queue = queue_of(stream);
        const std::uint64_t start =
            std::max({not_before, over_at(stream), queue.is_blocking ? legacy.free_from : 0});
        queue.free_from = start + duration;
        if (queue.is_blocking) blocking_free_from = std::max(blocking_free_from, queue.free_from);
        all_free_from = std::max(all_free_from, queue.free_from);
        return {start, queue.free_from};
    }
};

CUresult wait_until(std::uint64_t time) {
    while (fake::now() < time)
        std::this_thread::sleep_for(std::chrono::nanoseconds(time - std::min(time, fake::now())));
    fake::catch_up();
    return CUDA_SUCCESS;
}

CUresult poll_for(std::uint64_t time) {
    return fake::now() >= time ? wait_until(time) : CUDA_ERROR_NOT_READY;
}

}  // namespace

std::uint32_t fake::number_of(CUstream stream) {
    return Device::the().queue_of(stream).number;
}

void fake::enqueue(CUstream stream, std::uint64_t duration, std::function<void(Times)> work) {
    Device& device = Device::the();
    std::unique_lock lock(device.mutex);
    const std::uint64_t queued = now();
    const Times times = device.book(stream, queued, duration);
    if (times.end > queued) {
        // Work that waits for other work takes a moment of its own, so that their order shows in their times.
        const Times later = duration > 0 ? times : Times{times.start, device.book(stream, queued, 1000).end};
        device.by_end.emplace(later.end, [later, work = std::move(work)] { work(later); });
        return;
    }
    catch_up();
    lock.unlock();
    work({queued, 0});
}

void fake::catch_up() {
    Device& device = Device::the();
    const std::scoped_lock lock(device.mutex);
    while (!device.by_end.empty() && device.by_end.begin()->first <= now())
        device.by_end.extract(device.by_end.begin()).mapped()();
}

void fake::wait_for(CUstream stream) {
    wait_until(Device::the().over_at(stream));
}

void fake::wait_for_all() {
    std::unique_lock lock(Device::the().mutex);
    const std::uint64_t time = Device::the().all_free_from;
    lock.unlock();
    wait_until(time);
}

CUresult cuCtxSynchronize() {
    return fake::traced("cuCtxSynchronize", nullptr, [] { return fake::wait_for_all(), CUDA_SUCCESS; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    const cuStreamCreate_params parameters{stream, flags};
    return fake::traced("cuStreamCreate", &parameters, [&] {
        const std::scoped_lock lock(Device::the().mutex);
        *stream =
            new CUstream_st{++Device::the().last_stream, (flags & unsigned{CU_STREAM_NON_BLOCKING}) == 0};
        ++fake::live_objects;
        return CUDA_SUCCESS;
    });
}
CUresult cuStreamDestroy(CUstream stream) {
    delete stream;
    --fake::live_objects;
    return CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    const cuStreamWaitEvent_params parameters{stream, event, flags};
    return fake::traced("cuStreamWaitEvent", &parameters,
                        [&] { return Device::the().book(stream, event->time, 0), CUDA_SUCCESS; });
}
CUresult cuStreamSynchronize(CUstream stream) {
    return fake::traced("cuStreamSynchronize", &stream, [&] { return fake::wait_for(stream), CUDA_SUCCESS; });
}
CUresult cuStreamQuery(CUstream stream) {
    return fake::traced("cuStreamQuery", &stream, [&] { return poll_for(Device::the().over_at(stream)); });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
    const cuLaunchHostFunc_params parameters{stream, function, data};
    return fake::traced("cuLaunchHostFunc", &parameters, [&] {
        fake::enqueue(stream, 0, [=](fake::Times /*times*/) { function(data); });
        return CUDA_SUCCESS;
    });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
    *event = new CUevent_st;
    ++fake::live_objects;
    return CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent event) {
    delete event;
    --fake::live_objects;
    return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
    const cuEventRecord_params parameters{event, stream};
    return fake::traced("cuEventRecord", &parameters, [&] {
        event->time = Device::the().book(stream, fake::now(), 0).end;
        return CUDA_SUCCESS;
    });
}
CUresult cuEventSynchronize(CUevent event) {
    return fake::traced("cuEventSynchronize", &event, [&] { return wait_until(event->time); });
}
// Even work that is over is not always known to be.
CUresult cuEventQuery(CUevent event) {
    static std::atomic<unsigned> queries = 0;
    return fake::traced("cuEventQuery", &event,
                        [&] { return ++queries % 3 == 0 ? poll_for(event->time) : CUDA_ERROR_NOT_READY; });
}
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    const std::array<void*, 3> parameters{milliseconds, start, end};
    return fake::traced("cuEventElapsedTime", &parameters, [&] {
        *milliseconds = static_cast<float>(static_cast<std::int64_t>(end->time - start->time)) / 1e6F;
        return poll_for(std::max(start->time, end->time));
    });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
