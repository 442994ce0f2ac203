#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <functional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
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
    X(cuptiGetCallbackState)             \
    X(cuptiGetCallbackName)              \
    X(cuptiGetContextId)                 \
    X(cuptiGetDeviceId)                  \
    X(cuptiGetGraphNodeId)               \
    X(cuptiGetStreamIdEx)                \
    X(cuptiGetResultString)              \
    X(cuptiGetTimestamp)                 \
    X(cuptiGetVersion)                   \
    X(cuptiSubscribe)                    \
    X(cuptiUnsubscribe)

/// No other CUPTI would do better.
class AnotherProfiler : public GpuError {
public:
    using GpuError::GpuError;
};

/// CUPTI's entry points.
struct Cupti {
#define PINSCOPE_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(*-macro-parentheses)
    PINSCOPE_CUPTI_FUNCTIONS(PINSCOPE_DECLARE)
#undef PINSCOPE_DECLARE

    SharedLibrary library;
    std::string path;

    /// Gives `use` one CUPTI after another, until it returns without a GpuError; if none serves, the first
    /// one's is thrown. A process should hold one only, so one that is loaded comes first; then
    /// PINSCOPE_CUPTI, Python's packages and the toolkit's folders. Returns why the first did not serve, if
    /// another did.
    static std::string try_each(const std::function<void(const Cupti&)>& use,
                                const std::vector<std::string>& package_folders = {});
    /// The first that loads.
    static Cupti load();

    /// Before CUDA 13 it counted 1, 2, 3, and from then on it is like 130000.
    [[nodiscard]] std::uint32_t version() const;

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
