// What CUPTI costs with no tracer behind it: its records are thrown away, and its callbacks do nothing. The
// driver loads it through CUDA_INJECTION64_PATH. CUPTI_FLOOR holds any of these words:
//   records   of copies, kernels and memsets
//   copies    callbacks on copies and waits
//   launches  callbacks on launches
//   stretch   all of that only from SIGUSR1 to SIGUSR2
#include <semaphore.h>

#include "core/base/own_thread.hpp"
#include "core/base/text.hpp"
#include "core/tracer/activity_buffers.hpp"
#include "core/tracer/activity_records.hpp"
#include "core/tracer/api_table.hpp"

namespace {

using namespace pinscope;
using namespace pinscope::capture;

sem_t signalled;
CUpti_SubscriberHandle subscriber = nullptr;

bool is_asked_for(std::string_view word) {
    const char* words = std::getenv("CUPTI_FLOOR");
    return words != nullptr && contains(words, word);
}

bool is_watched(trace::CallKind kind) {
    using enum trace::CallKind;
    if (kind == launch) return is_asked_for("launches");
    return (kind == copy || kind == async_copy || kind == wait) && is_asked_for("copies");
}

void set_enabled(const Cupti& cupti, bool is_on) {
    for (const auto kind : device_activities) {
        if (is_asked_for("records"))
            cupti.check((is_on ? cupti.cuptiActivityEnable : cupti.cuptiActivityDisable)(kind), "a record");
    }
    for (CUpti_CallbackId id = 1; id < most_callbacks; ++id) {
        if (is_watched(describe_callback(cupti, id).kind))
            cupti.cuptiEnableCallback(is_on ? 1 : 0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

}  // namespace

extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
    static const auto* cupti = new Cupti(Cupti::load());
    cupti->cuptiActivityRegisterCallbacks(
        [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
            *buffer = ActivityBuffers::all().lend();
            *size = ActivityBuffers::size.count;
            *most_records = 0;
        },
        [](CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
           std::size_t /*used*/) { ActivityBuffers::all().take_back(buffer); });
    if (is_asked_for("copies") || is_asked_for("launches"))
        PINSCOPE_CUPTI(*cupti, cuptiSubscribe, &subscriber, [](auto... /*unused*/) {}, nullptr);
    if (!is_asked_for("stretch")) {
        set_enabled(*cupti, true);
        return 1;
    }
    sem_init(&signalled, 0, 0);
    for (const int order : {SIGUSR1, SIGUSR2})
        std::signal(order, [](int /*signal*/) { sem_post(&signalled); });
    start_own_thread("floor", [] {
        for (const bool is_on : {true, false}) {
            sem_wait(&signalled);
            set_enabled(*cupti, is_on);
        }
    }).detach();
    return 1;
}
