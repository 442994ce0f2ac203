#include "core/cuda/stream.hpp"

#include <fmt/core.h>

#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

CUevent create_event(Event::Timing timing) {
    CUevent event = nullptr;
    PINSCOPE_CALL(cuEventCreate, &event,
                  timing == Event::Timing::on ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    return event;
}

CUstream create_stream() {
    CUstream stream = nullptr;
    PINSCOPE_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

}  // namespace

void require_same_size(ConstHostSpan host, DeviceSpan device) {
    if (host.size() == device.size.count) return;
    throw std::invalid_argument(
        fmt::format("a copy's ends differ: {} bytes on the host, {} on the device. Pass spans of one size",
                    host.size(), device.size.count));
}

Event::Event(Timing timing)
    : event_(create_event(timing), [](CUevent event) { driver().cuEventDestroy(event); }) {}

bool Event::is_reached() const {
    const CUresult result = driver().cuEventQuery(handle());
    if (result == CUDA_ERROR_NOT_READY) return false;
    check(result, "cuEventQuery");
    return true;
}

void Event::synchronize() const {
    PINSCOPE_CALL(cuEventSynchronize, handle());
}

std::chrono::nanoseconds Event::time_since(const Event& earlier) const {
    float milliseconds = 0;
    check(driver().elapsed_time(&milliseconds, earlier.handle(), handle()), "cuEventElapsedTime");
    return std::chrono::round<std::chrono::nanoseconds>(
        std::chrono::duration<double, std::milli>(milliseconds));
}

Stream::Stream() : stream_(create_stream(), [](CUstream stream) { driver().cuStreamDestroy(stream); }) {}

void Stream::upload(DeviceSpan destination, ConstHostSpan source) const {
    require_same_size(source, destination);
    PINSCOPE_CALL(cuMemcpyHtoDAsync, destination.address, source.data(), source.size(), handle());
}

void Stream::download(HostSpan destination, DeviceSpan source) const {
    require_same_size(destination, source);
    PINSCOPE_CALL(cuMemcpyDtoHAsync, destination.data(), source.address, destination.size(), handle());
}

void Stream::fill(DeviceSpan destination, std::byte value) const {
    PINSCOPE_CALL(cuMemsetD8Async, destination.address, std::to_integer<unsigned char>(value),
                  destination.size.count, handle());
}

void Stream::record(const Event& event) const {
    PINSCOPE_CALL(cuEventRecord, event.handle(), handle());
}

void Stream::wait_for(const Event& event) const {
    PINSCOPE_CALL(cuStreamWaitEvent, handle(), event.handle(), 0);
}

void Stream::synchronize() const {
    PINSCOPE_CALL(cuStreamSynchronize, handle());
}

}  // namespace pinscope::cuda
