// The least that any tracer of copies and kernels can cost: CUPTI's records, thrown away, and no callbacks.
// The driver loads it through CUDA_INJECTION64_PATH.
#include "core/tracer/activity_buffers.hpp"
#include "core/tracer/activity_records.hpp"
#include "core/tracer/cupti.hpp"

extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
    using namespace pinscope::capture;
    static const auto* cupti = new Cupti(Cupti::load());
    cupti->cuptiActivityRegisterCallbacks(
        [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
            *buffer = ActivityBuffers::all().lend();
            *size = ActivityBuffers::size.count;
            *most_records = 0;
        },
        [](CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
           std::size_t /*used*/) { ActivityBuffers::all().take_back(buffer); });
    for (const auto kind : device_activities) PINSCOPE_CUPTI(*cupti, cuptiActivityEnable, kind);
    return 1;
}
