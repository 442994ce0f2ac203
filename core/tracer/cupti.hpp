#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <string>

#include "core/base/shared_library.hpp"
#include "core/base/units.hpp"

namespace pinscope::capture {

#define PINSCOPE_CUPTI_FUNCTIONS(X)      \
    X(cuptiActivityDisable)              \
    X(cuptiActivityEnable)               \
    X(cuptiActivityFlushAll)             \
    X(cuptiActivityGetNextRecord)        \
    X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityRegisterCallbacks)    \
    X(cuptiActivitySetAttribute)         \
    X(cuptiEnableCallback)               \
    X(cuptiGetCallbackName)              \
    X(cuptiGetGraphNodeId)               \
    X(cuptiGetResultString)              \
    X(cuptiGetTimestamp)                 \
    X(cuptiGetVersion)                   \
    X(cuptiSubscribe)                    \
    X(cuptiUnsubscribe)

/// CUPTI's entry points.
struct Cupti {
#define PINSCOPE_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(*-macro-parentheses)
    PINSCOPE_CUPTI_FUNCTIONS(PINSCOPE_DECLARE)
#undef PINSCOPE_DECLARE

    SharedLibrary library;
    std::string path;

    /// A process must hold one CUPTI only, so this takes the one that is loaded, if any is. Otherwise it
    /// tries PINSCOPE_CUPTI, the loader's path and the toolkit's usual folders. Throws GpuError.
    static Cupti load();

    /// Throws GpuError unless the result is success.
    void check(CUptiResult result, const char* call) const;

    /// The clock of the activity records.
    [[nodiscard]] Nanos now() const {
        std::uint64_t time = 0;
        cuptiGetTimestamp(&time);
        return Nanos(time);
    }
};

}  // namespace pinscope::capture

#define PINSCOPE_CUPTI(cupti, function, ...) (cupti).check((cupti).function(__VA_ARGS__), #function)
